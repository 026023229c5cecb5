// Package usage writes messages that mention settings, and leaves their spelling to whoever shows them.
//
// A format names a setting in braces, and a name that is only known at run time is an argument of type [Name]:
//
//	usage.Mistakef("{batch-size}: expected a number above 0, got %d", n) // the caller's mistake: an [Error]
//	usage.Mistakef("%s would have no effect", usage.Name(s.Name))
//	usage.Errorf("%s has no labels; name them with {label}", file)       // any other error
//
// The Error method spells a setting as its Go field, BatchSize. The command gives [Spell] its own [Spelling],
// and gets a flag. Only the format and arguments of type Name are spelled, so a user's text is never rewritten.
// An error may be wrapped any number of times on its way, by %w or errors.Join, but not turned into a string.
//
// What must be a string in the end, such as a notice or a summary, is spelled with the Spell field of the
// caller's options. A part of a message that is made before the spelling is at hand is a [Text]:
//
//	advice := usage.Textf("try {lr} %g", rate)
//	o.Notice(usage.Sprintf(o.Spell, "a run failed: %v; %v", err, advice))
package usage

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Spelling gives a setting's name as the reader would type it. Nil stands for [Field].
type Spelling = func(setting string) string

// irregularFields are the settings whose Go field is not their name in camel case.
var irregularFields = map[string]string{
	"lr": "LR", "lr-decay": "LRDecay", "id": "ID", "labels": "LabelsFile", "output": "Dir",
}

// Field spells a setting as the Go field that holds it: batch-size is BatchSize.
func Field(setting string) string {
	if field, ok := irregularFields[setting]; ok {
		return field
	}
	var field strings.Builder
	for word := range strings.FieldsFuncSeq(setting, func(r rune) bool { return r == '-' }) {
		field.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return field.String()
}

// Name is a setting's name, such as batch-size, as an argument of a format.
type Name string

func (n Name) String() string { return Field(string(n)) }

// Text is a message whose settings are not spelled yet. The zero Text is empty.
type Text struct {
	format string
	args   []any
}

// Textf keeps a format and its arguments, which must not be changed afterwards.
func Textf(format string, args ...any) Text {
	if false {
		_ = fmt.Sprintf(format, args...) // has go vet check the callers' formats
	}
	return Text{format, args}
}

// String spells the settings as Go fields.
func (t Text) String() string { return t.Spell(nil) }

var mention = regexp.MustCompile(`\{[a-z][a-z0-9-]*\}`)

// Spell gives the message in a spelling.
func (t Text) Spell(spelling Spelling) string {
	if spelling == nil {
		spelling = Field
	}
	format := mention.ReplaceAllStringFunc(t.format, func(braced string) string {
		return strings.ReplaceAll(spelling(strings.Trim(braced, "{}")), "%", "%%")
	})
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Name:
			args[i] = spelling(string(arg))
		case Text:
			args[i] = arg.Spell(spelling)
		case error:
			args[i] = errors.New(Spell(spelling, arg))
		}
	}
	return fmt.Errorf(format, args...).Error() // unlike Sprintf, it knows %w
}

// Sprintf formats a message, and spells the settings in it and in its arguments.
func Sprintf(spelling Spelling, format string, args ...any) string {
	return Textf(format, args...).Spell(spelling)
}

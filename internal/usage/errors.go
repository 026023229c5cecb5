package usage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is a mistake in the settings, as opposed to one in the data.
type Error struct {
	// Setting names the setting at fault, such as batch-size. It is empty if no single one is.
	Setting string
	// Err says what is wrong.
	Err error
}

func (e Error) Error() string { return e.Err.Error() }
func (e Error) Unwrap() error { return e.Err }

// Mistakef formats an [Error]. The first setting that its message mentions is the one at fault.
func Mistakef(format string, args ...any) error {
	mistake := Error{Err: Errorf(format, args...)}
	const mark = "\x00"
	var mentioned []string
	marked := Spell(func(setting string) string {
		mentioned = append(mentioned, setting)
		return mark + setting + mark
	}, mistake.Err)
	place := func(setting string) int { return strings.Index(marked, mark+setting+mark) }
	if len(mentioned) > 0 {
		mistake.Setting = slices.MinFunc(mentioned, func(a, b string) int { return place(a) - place(b) })
	}
	return mistake
}

// Errorf is fmt.Errorf for a message that mentions settings, but is not about a mistake in them.
func Errorf(format string, args ...any) error {
	return &message{text: Text{format, args}, wrapped: causes(fmt.Errorf(format, args...))}
}

// message is an error that can still be spelled.
type message struct {
	text    Text
	wrapped []error
}

func (m *message) Error() string   { return m.text.String() }
func (m *message) Unwrap() []error { return m.wrapped }

// causes gives the errors that err wraps directly.
func causes(err error) []error {
	switch err := err.(type) { //nolint:errorlint // one level is wanted, not the whole chain
	case interface{ Unwrap() []error }:
		return err.Unwrap()
	case interface{ Unwrap() error }:
		if cause := err.Unwrap(); cause != nil {
			return []error{cause}
		}
	}
	return nil
}

// Spell gives an error's message in a spelling, however deep the errors that mention settings are wrapped.
func Spell(spelling Spelling, err error) string {
	if m, ok := err.(*message); ok { //nolint:errorlint // a wrapper's own words must stay
		return m.text.Spell(spelling)
	}
	// Any other wrapper quotes its causes whole. It puts file names and the like first, so search from the end.
	head, tail := err.Error(), ""
	for _, cause := range slices.Backward(causes(err)) {
		plain := cause.Error()
		if at := strings.LastIndex(head, plain); at >= 0 {
			tail = Spell(spelling, cause) + head[at+len(plain):] + tail
			head = head[:at]
		}
	}
	return head + tail
}

// OneOf checks a setting's value against its choices, and suggests one for a mistyped value.
func OneOf(setting, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	typed := strings.ToLower(value)
	distance := func(choice string) int { return levenshtein.ComputeDistance(typed, choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	hint := ""
	if distance(nearest) <= 1+len(nearest)/4 || len(value) > 2 && strings.HasPrefix(nearest, typed) {
		hint = fmt.Sprintf("; did you mean %s?", nearest)
	}
	return Mistakef("%s: expected one of %s, got %q%s", Name(setting), strings.Join(choices, ", "), value, hint)
}

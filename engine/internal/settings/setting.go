package settings

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Setting describes a field of Config.
type Setting struct {
	Name, Help string
	// Values lists the choices, the default first, where they are few.
	Values []string

	// field gives a pointer to the field.
	field func(*Config) any
	// byClass, if set, gives the field that takes the setting's place where it is given for each class.
	byClass func(*Config) *string
	// fallback is the default, if that is fixed and not among Values.
	fallback any
	// most bounds a number.
	most float64
	// takesZero says that 0 is a value. If it is not also the default, storesZero is set: it is stored as Zero.
	takesZero, storesZero bool
	// hidesZero has Get give nil for 0, so that the setting shows only where it is used.
	hidesZero bool
	// takesAuto says that a number which is not set goes by the name of Auto.
	takesAuto bool
	// takesGiven allows Given beside the Values. Users don't choose it: a given start does.
	takesGiven bool
	scope      scope
	// besideAuto says that the model auto takes the setting, and doesn't choose it.
	besideAuto bool
}

func (s Setting) value(c *Config) reflect.Value {
	if s.byClass != nil && *s.byClass(c) != "" {
		return reflect.ValueOf(s.byClass(c)).Elem()
	}
	return reflect.ValueOf(s.field(c)).Elem()
}

func (s Setting) isSet(c Config) bool { return !s.value(&c).IsZero() }
func (s Setting) clear(c *Config)     { s.value(c).SetZero() }

func (s Setting) appliesTo(c Config) bool {
	if c.Model == Auto {
		return s.besideAuto
	}
	return s.scope.includes == nil || s.scope.includes(c)
}

// fill gives a setting that is not set its fixed default, if it has one.
func (s Setting) fill(c *Config) {
	switch v := s.value(c); {
	case !v.IsZero():
	case s.Values != nil:
		v.SetString(s.Values[0])
	case s.fallback != nil:
		v.Set(reflect.ValueOf(s.fallback))
	}
}

func (s Setting) storedZero(c Config) reflect.Value {
	return reflect.ValueOf(Zero).Convert(s.value(&c).Type())
}

func (s Setting) holdsZero(c Config) bool { return s.storesZero && s.value(&c).Equal(s.storedZero(c)) }

func (s Setting) noEffect(in Config) error {
	if in.Model == Auto {
		return usage.Mistakef("%s would have no effect: {model} auto chooses that itself, so name a model such as %s",
			usage.Name(s.Name), families[0].name)
	}
	return usage.Mistakef("%s would have no effect: it is for %v", usage.Name(s.Name), s.scope.words)
}

// Get gives the setting's value in a resolved Config: a string, an int or a float64, or nil if it has
// no effect there or is left to the data.
func (s Setting) Get(c Config) any {
	switch {
	case !s.appliesTo(c) || !s.isSet(c) && (!s.takesZero || s.hidesZero):
		return nil
	case s.takesAuto && !s.isSet(c):
		return Auto
	case s.holdsZero(c):
		s.clear(&c)
	}
	return s.value(&c).Interface()
}

// Set reads the setting from text.
func (s Setting) Set(c *Config, text string) (err error) {
	text = strings.TrimSpace(text)
	if s.takesAuto && text == Auto {
		s.clear(c)
		return nil
	}
	if s.byClass != nil {
		*s.byClass(c) = ""
		s.clear(c)
		if strings.Contains(text, ":") {
			*s.byClass(c) = text
			return nil
		}
	}
	kind := "a value"
	switch field := s.field(c).(type) {
	case *string:
		*field = text
	case *int:
		*field, err = strconv.Atoi(text)
		kind = "a whole number"
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
		kind = "a number"
	}
	switch {
	case err != nil || text == "":
		return usage.Mistakef("%s: expected %s, got %q", usage.Name(s.Name), kind, text)
	case s.most > 0 && (strings.HasPrefix(text, "-") || !s.isSet(*c) && !s.takesZero):
		return s.outOfRange(text)
	case s.storesZero && !s.isSet(*c):
		s.value(c).Set(s.storedZero(*c))
	}
	return s.check(*c)
}

func (s Setting) outOfRange(got any) error {
	expected := "above 0"
	if s.takesZero {
		expected = "of 0 or more"
	}
	if s.most < math.MaxFloat64 {
		expected += fmt.Sprintf(", and at most %.0f", s.most)
	}
	return usage.Mistakef("%s: expected a number %s, got %v", usage.Name(s.Name), expected, got)
}

func (s Setting) check(c Config) error {
	v := s.value(&c)
	switch {
	case v.IsZero() || s.holdsZero(c) || s.takesGiven && v.String() == Given:
	case s.Values != nil:
		return usage.OneOf(s.Name, v.String(), s.Values...)
	case v.Kind() != reflect.String:
		if number := v.Convert(reflect.TypeFor[float64]()).Float(); !(number > 0 && number <= s.most) {
			return s.outOfRange(v.Interface())
		}
	}
	return nil
}

// Params gives a resolved Config's settings that have an effect, by their names.
func (c Config) Params() map[string]any {
	params := map[string]any{}
	for _, s := range table {
		if v := s.Get(c); v != nil {
			params[s.Name] = v
		}
	}
	return params
}

// String gives the command line that makes the Config.
func (c Config) String() string {
	var flags []string
	for _, s := range table {
		if v := s.Get(c); v != nil && s.isSet(c) {
			flags = append(flags, fmt.Sprintf("--%s %v", s.Name, v))
		}
	}
	return strings.Join(flags, " ")
}

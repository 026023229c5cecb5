package bridge

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// request has what any operation needs. Its arrays are X, axis, model and page, and the parts of a start.
type request struct {
	Operation string  `json:"operation"`
	Arrays    []array `json:"arrays"`
	description
	Settings engine.Grid `json:"settings"`
	// PrototypeLabels are those of a start.
	PrototypeLabels []string `json:"prototype_labels"`
	// Compute is for engine.Options, and Options for the operation's own.
	Compute options `json:"compute"`
	Options options `json:"options"`
	// Path is a file or folder to read or write, and Force lets it replace one of another kind.
	Path  string `json:"path"`
	Force bool   `json:"force"`

	// refusal is the answer to a request that could not be taken in.
	refusal error
}

func readRequest(in io.Reader) (*request, error) {
	r := &request{}
	if err := readJSON(in, r); err != nil {
		return nil, err
	}
	for i := range r.Arrays {
		err := r.Arrays[i].read(in)
		if _, skipped := errors.AsType[tooLarge](err); skipped {
			r.refusal = err
		} else if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// array gives an empty one if the request has none of the name.
func (r *request) array(name string) array {
	for _, a := range r.Arrays {
		if a.Name == name {
			return a
		}
	}
	return array{}
}

func (r *request) guard() output.Guard { return output.Guard{Force: r.Force} }

// spell gives a setting's name as Python has it.
func (r *request) spell(setting string) string {
	switch {
	case setting == "seed":
		return "random_state"
	case setting == "given" || setting == "folds-from":
		return "cv"
	case setting == "from" || setting == "from-omega":
		return "start"
	case setting == "force":
		return "force=True"
	case r.Operation == "read":
	case setting == "group":
		return "groups"
	case setting == "ignore":
		return "X.drop"
	}
	return strings.ReplaceAll(setting, "-", "_")
}

// options holds values by the names of their flags.
type options map[string]json.RawMessage

// fill sets the fields of a struct that go by those names.
func (o options) fill(target any) error {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		field := reflect.ValueOf(target).Elem().FieldByName(usage.Field(name))
		if !field.CanSet() || field.Kind() == reflect.Func || field.Kind() == reflect.Interface {
			return usage.Mistakef("there is no option %s", usage.Name(name))
		}
		if json.Unmarshal(o[name], field.Addr().Interface()) != nil {
			return usage.Mistakef("%s: expected %s, got %s", usage.Name(name), expected(field.Kind()), o[name])
		}
	}
	return nil
}

func expected(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return "True or False"
	case reflect.String:
		return "text"
	case reflect.Slice:
		return "a list"
	case reflect.Float64:
		return "a number"
	case reflect.Uint64:
		return "a whole number of 0 or more"
	}
	return "a whole number"
}

// compute gives the request's engine.Options, checked.
func (c *call) compute() (engine.Options, error) {
	o := engine.Options{Notice: c.notice, Spell: c.spell, Progress: c.progress}
	if err := c.Compute.fill(&o); err != nil {
		return o, err
	}
	return o, o.Check()
}

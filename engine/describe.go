package engine

import (
	"fmt"
	"strconv"
	"strings"
)

// Params gives a resolved Config's settings that have an effect, by their flags' names.
func (c Config) Params() map[string]any {
	params := map[string]any{}
	for _, s := range settings {
		if v := s.Get(c); v != nil {
			params[s.Name] = v
		}
	}
	return params
}

// String gives the flags that make the Config.
func (c Config) String() string {
	var flags []string
	for _, s := range settings {
		if v := s.Get(c); v != nil && s.isSet(c) {
			flags = append(flags, fmt.Sprintf("--%s %v", s.Name, v))
		}
	}
	return strings.Join(flags, " ")
}

// Describe says in a line what the model is.
func (m *Model) Describe() string {
	text := fmt.Sprintf("%s, %s", m.Config.Model, m.Distance)
	if m.Rank() > 0 {
		text += fmt.Sprint(", rank ", m.Rank())
	}
	return fmt.Sprintf("%s: %d prototypes for %d classes, %d features, preprocessed by %s",
		text, len(m.PrototypeClasses), len(m.Classes), m.Columns.Count, m.Config.Preprocess)
}

// FeatureName gives one of the Columns by its name, its place on the axis, or its number from 1.
func (m *Model) FeatureName(j int) string {
	switch {
	case m.Columns.Names != nil:
		return m.Columns.Names[j]
	case m.Columns.Axis != nil:
		return strconv.FormatFloat(m.Columns.Axis[j], 'g', 7, 64)
	}
	return strconv.Itoa(j + 1)
}

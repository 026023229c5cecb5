package study

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// traits lists those that can be put in words.
func (m *manifest) traits() []trait {
	traits := []trait{
		{usage.Textf("the data"), fmt.Sprintf("%d × %d with the hash %.16s", m.Data.Samples, m.Data.Features, m.Data.SHA256)},
		{usage.Textf("the splits"), m.Splits.Description},
		{usage.Textf("the number of groups"), fmt.Sprint(m.Data.Groups)},
		{usage.Textf("{seed}"), fmt.Sprint(m.Seed)},
		{usage.Textf("{precision}"), m.Precision},
		{usage.Textf("{positive}"), cmp.Or(m.Data.PositiveName(), "not set")},
		{usage.Textf("{select-by}"), m.SelectBy},
		{usage.Textf("the number of inner folds"), fmt.Sprint(m.InnerFolds)},
		{usage.Textf("{permutations}"), fmt.Sprint(m.Permutations)},
		{usage.Textf("{baselines}"), fmt.Sprint(m.BaselineNames != nil)},
		{usage.Textf("{keep-metric}"), fmt.Sprint(m.KeepMetric)},
		{usage.Textf("lvqgpu's version"), m.Version},
		{usage.Textf("the learners"), cmp.Or(strings.Join(m.Learners, ","), "none")},
	}
	for _, s := range engine.Settings() {
		var values []string
		for _, c := range m.Settings {
			if v := s.Get(c); v != nil && !slices.Contains(values, fmt.Sprint(v)) {
				values = append(values, fmt.Sprint(v))
			}
		}
		traits = append(traits, trait{usage.Textf("%s", usage.Name(s.Name)), cmp.Or(strings.Join(values, ","), "not set")})
	}
	return traits
}

// differences says how a folder's study differs from another, which is "here". Each difference starts a new line.
func (m *manifest) differences(here *manifest) (lines usage.Text, differs bool) {
	others := here.traits()
	for i, t := range m.traits() {
		if t.value != others[i].value {
			lines = usage.Textf("%v\n  %v: %s there, %s here", lines, t.name, t.value, others[i].value)
			differs = true
		}
	}
	switch {
	case differs:
		return lines, true
	case m.Splits.SHA256 != here.Splits.SHA256:
		return usage.Textf("\n  the splits: other rows are in the folds"), true
	case !slices.Equal(m.Settings, here.Settings) || m.id() != here.id():
		return usage.Textf("\n  the grid: it has other cells, or has them in another order"), true
	}
	return lines, false
}

// id ties a journal's files to their study. It holds only what the manifest says in so many words,
// so that later versions, which know more settings, work it out alike.
func (m *manifest) id() string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, m.Version, m.Seed, m.Precision, m.Data.SHA256, m.Data.Positive, m.Splits.SHA256,
		m.SelectBy, m.InnerFolds, m.Permutations, m.SplitsPerUnit)
	_ = json.NewEncoder(hash).Encode(m.Settings)
	for _, name := range m.Learners {
		_, _ = fmt.Fprintln(hash, name)
	}
	if m.BaselineNames != nil {
		_, _ = fmt.Fprintln(hash, "baselines", m.BaselineNames)
	}
	if m.KeepMetric {
		_, _ = fmt.Fprintln(hash, "keep-metric")
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// trait is something that must be equal for two folders to hold the same study.
type trait struct {
	name  usage.Text
	value string
}

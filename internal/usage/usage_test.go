package usage_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

func flag(setting string) string { return "--" + setting }

func TestSpelling(t *testing.T) {
	inner := usage.Errorf("choose with {label}")
	for _, c := range []struct {
		err          error
		plain, flags string
	}{
		{usage.Mistakef("{batch-size} or {lr}: got %d", 3), "BatchSize or LR: got 3", "--batch-size or --lr: got 3"},
		{usage.Errorf("%s is empty", usage.Name("labels")), "LabelsFile is empty", "--labels is empty"},
		{usage.Errorf("failed; %v", usage.Textf("try {lr} %g", 0.5)), "failed; try LR 0.5", "failed; try --lr 0.5"},
		{usage.Errorf("{id} %s", "{id} Label 5%"), "ID {id} Label 5%", "--id {id} Label 5%"},
		{usage.Errorf("{sheet}: %w", inner), "Sheet: choose with Label", "--sheet: choose with --label"},
		{
			fmt.Errorf("choose with Label.csv: %w", fmt.Errorf("%w, please", inner)),
			"choose with Label.csv: choose with Label, please", "choose with Label.csv: choose with --label, please",
		},
		{
			errors.Join(inner, io.EOF, inner),
			"choose with Label\nEOF\nchoose with Label", "choose with --label\nEOF\nchoose with --label",
		},
		{
			usage.OneOf("device", "cdu", "cpu", "auto"),
			`Device: expected one of cpu, auto, got "cdu"; did you mean cpu?`,
			`--device: expected one of cpu, auto, got "cdu"; did you mean cpu?`,
		},
	} {
		if got := c.err.Error(); got != c.plain {
			t.Errorf("got %q, want %q", got, c.plain)
		}
		if got := usage.Spell(flag, c.err); got != c.flags {
			t.Errorf("got %q, want %q", got, c.flags)
		}
	}
}

func TestMistakeCarriesItsSetting(t *testing.T) {
	for want, err := range map[string]error{
		"model":  usage.Mistakef("{model} can't use {distance}"),
		"rank":   usage.Mistakef("%s is for {model} gmlvq", usage.Name("rank")),
		"label":  fmt.Errorf("a.csv: %w", usage.Mistakef("%w", usage.Errorf("no {label}"))),
		"device": usage.OneOf("device", "tpu", "cpu"),
		"":       usage.Mistakef("the grid is too large"),
	} {
		if mistake, ok := errors.AsType[usage.Error](err); !ok || mistake.Setting != want {
			t.Errorf("%v: got the setting %q (a mistake: %v), want %q", err, mistake.Setting, ok, want)
		}
	}
	err := usage.Errorf("{labels}: %w", io.EOF)
	if _, mistake := errors.AsType[usage.Error](err); mistake || !errors.Is(err, io.EOF) {
		t.Errorf("%v should wrap io.EOF, and be no mistake in the settings", err)
	}
}

package study

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/baseline"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/describe"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/given"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/splitter"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Bounds on the relevances, which are the only results that grow with the features.
const (
	// mostRelevances is over all cells. Beyond it only those of nested selection are kept.
	mostRelevances = 400_000
	// journalRelevances is over all units, whose number it limits.
	journalRelevances = 16_000_000
	mostSplitUnits    = 128
	rowsPerUnit       = 8
)

// plan is a Spec worked out for a dataset.
type plan struct {
	manifest
	options  engine.Options
	groups   []string
	splitter splitter.Splitter
	truth    *labelling
	// details is set if curves, relevances and errors by sample are wanted.
	details bool
	// columnsOf gives each cell's position in Columns.
	columnsOf []int
	// cellRelevances keeps each cell's relevances, and nestedRelevances those of each split's choice.
	cellRelevances, nestedRelevances bool
}

// labelling is the true labels or a permutation of them, with splits that are stratified by it.
type labelling struct {
	classOf []int
	samples *split.Samples
	splits  []split.Split
}

func newPlan(whole *data.Dataset, t *engine.Trainer, spec Spec, o engine.Options) (*plan, error) {
	d := t.Data
	ties, err := given.Ties(d, spec.Given)
	if err != nil {
		return nil, err
	}
	samples, err := split.New(t.ClassOf, ties.Groups)
	if err != nil {
		return nil, err
	}
	request := spec.splits()
	defaultSplits := request.Ways() == nil
	if defaultSplits {
		request = request.WithDefaults(samples.Groups())
	}
	p := &plan{options: o, groups: ties.Groups, details: spec.Details || spec.Dir != ""}
	p.noticeDuplicates(ties, len(t.ClassOf))
	splits, err := p.givenSplits(spec, whole, t.Rows, samples)
	if err != nil {
		return nil, err
	}
	p.splitter = request.Splitter(splits, samples.Groups() < len(t.ClassOf), o.Seed)
	if p.truth, err = p.label(t.ClassOf); err != nil {
		return nil, err
	}
	p.manifest = manifest{Format: folderFormat, FormatVersion: folderVersion, Command: spec.Command, Design: Design{
		Version: engine.Version(), Seed: o.Seed, Precision: cmp.Or(o.Precision, "auto"),
		Data:     describeData(d, t, samples, ties.Duplicates),
		Splits:   describeSplits(p.splitter.Description, p.truth.splits, t.ClassOf),
		SelectBy: cmp.Or(spec.SelectBy, criteria[0]), Permutations: spec.Permutations,
	}}
	p.KeepMetric = o.KeepMetric
	if spec.nested() {
		p.InnerFolds = cmp.Or(spec.InnerFolds, DefaultInnerFolds)
	}
	if err := cmp.Or(p.planCells(spec), p.checkSplits(), p.checkMemory()); err != nil {
		return nil, err
	}
	if defaultSplits {
		p.notice("splits: %s (the default; {splits}, {folds}, {leave-one-out} and {folds-from} choose others)",
			p.Splits.Description)
	}
	return p, p.planRelevances(d)
}

func (p *plan) noticeDuplicates(ties split.Ties, samples int) {
	switch {
	case ties.Copies > 0:
		p.notice("exact duplicates of an earlier row: %d of %d; "+
			"each is in one group with that row ({group} none turns this off)", ties.Copies, samples)
	case ties.Duplicates > 0 && ties.Groups == nil:
		p.notice("exact duplicates of an earlier row: %d of %d; "+
			"if they are replicates, {group} keeps them on one side of each split", ties.Duplicates, samples)
	}
}

func (p *plan) notice(format string, args ...any) {
	if p.options.Notice != nil {
		p.options.Notice(usage.Sprintf(p.options.Spell, format, args...))
	}
}

func (p *plan) planCells(spec Spec) error {
	settings := spec.Settings
	if len(settings) == 0 {
		settings = []engine.Config{{}}
	}
	for _, c := range settings {
		resolved, err := c.Resolve()
		if err != nil {
			return err
		}
		p.Settings = append(p.Settings, resolved)
	}
	for _, l := range spec.Learners {
		p.Learners = append(p.Learners, l.Name())
	}
	if spec.Baselines {
		p.BaselineNames = baseline.Names()
	}
	return nil
}

// checkSplits refuses splits that can't train or rank anything.
func (p *plan) checkSplits() error {
	if p.Splits.Pool && p.SelectBy != "accuracy" {
		return usage.Mistakef("{select-by} %s needs splits that test two classes or more, "+
			"and most of these test one: use fewer folds", p.SelectBy)
	}
	if !slices.ContainsFunc(p.truth.splits, func(s split.Split) bool { return !oneClass(p.truth.classOf, s.Train) }) {
		return errors.New("every split leaves a single class to train on: each class needs samples in two groups or folds")
	}
	return nil
}

// label splits the samples under some labels.
func (p *plan) label(classOf []int) (*labelling, error) {
	samples, err := split.New(classOf, p.groups)
	if err != nil {
		return nil, err
	}
	splits, err := p.splitter.Split(samples)
	return &labelling{classOf, samples, splits}, err
}

// planRelevances decides which to keep, and makes units large enough to bound the journal.
func (p *plan) planRelevances(d *data.Dataset) (err error) {
	ofCells, widest := 0, 0 // relevances
	if p.details && slices.ContainsFunc(p.Settings, engine.Config.LearnsMetric) {
		var distinct []prep.Columns
		if distinct, p.columnsOf, err = describe.Columns(d, p.Settings); err != nil {
			return err
		}
		for _, c := range distinct {
			p.Columns = append(p.Columns, Columns{c.Count, c.Names, c.Axis})
		}
		for cell, c := range p.Settings {
			if c.LearnsMetric() {
				count := p.Columns[p.columnsOf[cell]].Count
				ofCells += count
				widest = max(widest, count)
			}
		}
		p.cellRelevances = ofCells <= max(mostRelevances, widest)
		p.nestedRelevances = p.InnerFolds > 0 && len(p.Columns) == 1
		if !p.cellRelevances {
			ofCells = 0
			p.notice("relevances are not kept for each cell, since cells × features is above %d", mostRelevances)
		}
	}
	units := min(mostSplitUnits, 1+journalRelevances/(1+ofCells+widest))
	if p.Data.Samples <= 2*widest && !p.KeepMetric {
		// The relevances of two units differ by the rows that their splits leave out, and many would give those away.
		units = min(units, max(p.Data.Samples/rowsPerUnit, 2))
	}
	p.SplitsPerUnit = (p.Splits.Count + units - 1) / units
	return nil
}

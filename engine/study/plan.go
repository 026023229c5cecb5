package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
)

// Bounds on the relevances, which are the only results that grow with the features.
const (
	// mostRelevances is over all cells. Beyond it only those of nested selection are kept.
	mostRelevances = 400_000
	// journalRelevances is over all units, whose number it limits.
	journalRelevances = 16_000_000
	mostSplitUnits    = 128
)

// plan is a Spec worked out for a dataset.
type plan struct {
	manifest
	groups   []string
	splitter splitter
	truth    *labelling
	details  bool
	// columnsOf gives each cell's position in Columns.
	columnsOf []int
	// cellRelevances and nestedRelevances say which relevances are kept.
	cellRelevances, nestedRelevances bool
}

// labelling is the true labels or a permutation of them, with splits that are stratified by it.
type labelling struct {
	classOf []int
	samples *split.Samples
	splits  []split.Split
}

func newPlan(d *data.Dataset, t *engine.Trainer, spec Spec, o engine.Options) (*plan, error) {
	samples, err := split.New(t.ClassOf, d.Groups)
	if err != nil {
		return nil, err
	}
	chosen := spec.choosesSplits()
	if !chosen {
		spec = spec.withDefaultSplits(samples.Groups())
	}
	p := &plan{groups: d.Groups, details: spec.Details || spec.Dir != ""}
	if p.splitter, err = spec.splitter(len(t.ClassOf), samples.Groups() < len(t.ClassOf), o.Seed); err != nil {
		return nil, err
	}
	if p.truth, err = p.label(t.ClassOf); err != nil {
		return nil, err
	}
	p.manifest = manifest{Format: folderFormat, FormatVersion: folderVersion, Command: spec.Command, Design: Design{
		Version: engine.Version(), Seed: o.Seed, Precision: cmp.Or(o.Precision, "auto"),
		Data: describeData(d, t, samples.Groups()), Splits: describeSplits(p.splitter.description, p.truth.splits, t.ClassOf),
		SelectBy: cmp.Or(spec.SelectBy, criteria[0]), Permutations: spec.Permutations,
	}}
	if spec.nested() {
		p.InnerFolds = cmp.Or(spec.InnerFolds, 5)
	}
	for _, c := range spec.Settings {
		if c, err = c.Resolve(); err != nil {
			return nil, err
		}
		p.Settings = append(p.Settings, c)
	}
	if p.Splits.Pool && p.SelectBy != "accuracy" {
		return nil, engine.Usagef("--select-by %s needs splits that test two classes or more, and most of these test one: use fewer folds", p.SelectBy)
	}
	if !slices.ContainsFunc(p.truth.splits, func(s split.Split) bool { return !oneClass(t.ClassOf, s.Train) }) {
		return nil, errors.New("every split leaves a single class to train on: each class needs samples in two groups or folds")
	}
	if !chosen {
		o.Notice("splits: " + p.Splits.Description + " (the default; --splits, --folds, --leave-one-out and --folds-from choose others)")
	}
	if n := p.Data.Duplicates; n > 0 {
		o.Notice(fmt.Sprintf("exact duplicates of an earlier row: %d of %d; if they are replicates, --group keeps them on one side of each split", n, p.Data.Samples))
	}
	return p, p.planRelevances(d, o)
}

func (p *plan) label(classOf []int) (*labelling, error) {
	samples, err := split.New(classOf, p.groups)
	if err != nil {
		return nil, err
	}
	splits, err := p.splitter.split(samples)
	return &labelling{classOf, samples, splits}, err
}

func learnsRelevances(c engine.Config) bool { return c.OmegaInit != "" || c.Model == "grlvq" }

// planRelevances decides which to keep, and makes units large enough to bound the journal.
func (p *plan) planRelevances(d *data.Dataset, o engine.Options) (err error) {
	ofCells, widest := 0, 0
	if p.details && slices.ContainsFunc(p.Settings, learnsRelevances) {
		if p.Columns, p.columnsOf, err = columnsOf(d, p.Settings); err != nil {
			return err
		}
		for cell, c := range p.Settings {
			if count := p.Columns[p.columnsOf[cell]].Count; learnsRelevances(c) {
				ofCells, widest = ofCells+count, max(widest, count)
			}
		}
		p.cellRelevances, p.nestedRelevances = ofCells <= max(mostRelevances, widest), p.InnerFolds > 0 && len(p.Columns) == 1
		if !p.cellRelevances {
			ofCells = 0
			o.Notice(fmt.Sprintf("relevances are not kept for each cell, since cells × features is above %d", mostRelevances))
		}
	}
	units := min(mostSplitUnits, 1+journalRelevances/(1+ofCells+widest))
	p.SplitsPerUnit = (p.Splits.Count + units - 1) / units
	return nil
}

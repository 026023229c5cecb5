package given

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/internal/settings"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Resolve completes a run's settings with all that follows from the start, which may be nil, and resolves them.
func (s *Start) Resolve(c settings.Config) (_ settings.Config, err error) {
	if s == nil {
		return c.Resolve()
	}
	if c.Model == settings.Auto {
		return c, usage.Mistakef("{model} auto chooses its own start: name a model, or leave {model} out")
	}
	if s.Model != nil {
		c = c.Inheriting(s.Model.Config)
	} else if s.relevances.Rows > 0 {
		c.Model = cmp.Or(c.Model, "grlvq")
	}
	c.Reduce = settings.Off
	if c, err = s.withPrototypes(c); err != nil {
		return c, err
	}
	if c, err = s.withMetric(c); err != nil {
		return c, err
	}
	if c, err = c.Resolve(); err != nil {
		return c, err
	}
	return c, s.checkSteps(c)
}

func (s *Start) counts() map[string]int {
	counts := map[string]int{}
	for _, class := range s.classes {
		counts[class]++
	}
	return counts
}

func (s *Start) withPrototypes(c settings.Config) (settings.Config, error) {
	if s.prototypes.Rows == 0 {
		return c, nil
	}
	if c.Init = cmp.Or(c.Init, settings.Given); c.Init != settings.Given {
		return c, usage.Mistakef("{init} would have no effect: the start gives the prototypes")
	}
	if c.Prototypes != 0 || c.ClassPrototypes != "" { // Check compares those
		return c, nil
	}
	counts := s.counts()
	if len(slices.Compact(slices.Collect(maps.Values(counts)))) == 1 {
		c.Prototypes = counts[s.classes[0]]
		return c, nil
	}
	var pairs []string
	for _, class := range slices.Sorted(maps.Keys(counts)) {
		pairs = append(pairs, fmt.Sprint(class, ":", counts[class]))
	}
	c.ClassPrototypes = strings.Join(pairs, "+")
	return c, nil
}

// withMetric lets a model's metric go unused, since the user has then named another kind of model.
func (s *Start) withMetric(c settings.Config) (settings.Config, error) {
	named, err := c.Resolve()
	if err != nil {
		return c, err
	}
	metric := named.Metric()
	unused := s.omega.Rows > 0 && !metric.HasMatrix() || s.relevances.Rows > 0 && metric != graph.Diagonal
	if unused && s.Model == nil {
		return c, usage.Mistakef("{model} %s has no use for the start's metric", named.Model)
	}
	if s.omega.Rows == 0 || unused {
		return c, nil
	}
	if c.OmegaInit = cmp.Or(c.OmegaInit, settings.Given); c.OmegaInit != settings.Given {
		return c, usage.Mistakef("{omega-init} would have no effect: the start gives Ω")
	}
	matrices := slices.Max(s.matrixOf(named)) + 1
	if matrices > 1 && metric != graph.LocalMatrices {
		return c, usage.Mistakef("{model} %s has one Ω, and the start has %d", named.Model, matrices)
	}
	if s.omega.Rows%matrices != 0 {
		return c, usage.Mistakef("the start's Ω has %d rows, which are no stack of %d local matrices: "+
			"to start them all from it, give {rank} %d", s.omega.Rows, matrices, s.omega.Rows)
	}
	rank := s.omega.Rows / matrices
	if c.Rank = cmp.Or(c.Rank, rank); c.Rank != rank {
		return c, usage.Mistakef("{rank} is %d, but the start's Ω has %s", c.Rank, phrase.Count(rank, "row"))
	}
	return c, nil
}

// matrixOf gives each prototype's place in the stack of Ω, or only a 0 if that is one matrix for all.
func (s *Start) matrixOf(c settings.Config) (places []int) {
	switch {
	case s.Model != nil && s.Model.MatrixOf != nil:
		return s.Model.MatrixOf
	case s.Model != nil || s.prototypes.Rows == 0 || c.Metric() != graph.LocalMatrices || c.Rank == s.omega.Rows:
		return []int{0}
	}
	ofClass := map[string]int{}
	for j, class := range s.classes {
		if _, known := ofClass[class]; !known {
			ofClass[class] = len(ofClass)
		}
		places = append(places, j)
		if c.SharesMatrices() {
			places[j] = ofClass[class]
		}
	}
	return places
}

// checkSteps refuses other steps than the model's, after which its prototypes would mean something else.
func (s *Start) checkSteps(c settings.Config) error {
	steps := func(c settings.Config) string {
		plan, _ := prep.Parse(c.Preprocess) // as Resolve has
		return prep.Plan{Steps: plan.Steps}.String()
	}
	if s.Model == nil || steps(c) == steps(s.Model.Config) {
		return nil
	}
	return usage.Mistakef("{preprocess}: the start's prototypes come from %s, of which only zscore and whiten may change",
		s.Model.Config.Preprocess)
}

// Check compares the start with the number of prototypes that a run has in each class.
func (s *Start) Check(classes []string, prototypes []int) error {
	counts := s.counts()
	for _, name := range s.classes {
		switch class := slices.Index(classes, name); {
		case class < 0:
			return fmt.Errorf("the start has the class %s, which the data lacks: its classes are %s",
				phrase.Quote(name), phrase.List(classes))
		case prototypes[class] > 0 && prototypes[class] != counts[name]:
			return usage.Mistakef("{prototypes} gives the class %s %d, but the start has %d",
				phrase.Quote(name), prototypes[class], counts[name])
		}
	}
	return nil
}

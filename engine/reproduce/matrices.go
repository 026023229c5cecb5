package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

const (
	matrixPaper  = "Relevance Matrices in LVQ, which builds on Schneider, Biehl and Hammer (Neural Computation 21, 2009)"
	matrixRecipe = "z-scores, one prototype a class from its mean, a sigmoid of β = 5, 200 L-BFGS steps"
	ourRecipe    = "The source doesn't say how it trained. The recipe is lvqgpu's, and is the same for every row."
)

// recipe gives the settings that matrixRecipe describes.
func recipe(model string, rank int, logDet float64) engine.Config {
	c := engine.Config{
		Calibrate: "off", // the paper decides by distance alone
		Model:     model, Distance: "euclidean", Prototypes: 1, Rank: rank, LogDet: logDet, Activation: "sigmoid", Beta: 5,
		Optimizer: "lbfgs", Epochs: 200, Init: "mean", ClassWeights: "none", Preprocess: "zscore", Reduce: "auto",
	}
	if rank > 0 {
		c.OmegaInit = "auto"
	}
	if model == "lgmlvq" {
		c.Matrices = "prototype"
	}
	return c
}

func (e *experiment) pima(ctx context.Context) (*Comparison, error) {
	settings := []engine.Config{recipe("gmlvq", 2, 0), recipe("gmlvq", 2, 0.2)}
	r, err := e.holdOut(ctx, settings, e.splits())
	if err != nil {
		return nil, err
	}
	c := &Comparison{
		Paper: matrixPaper,
		Protocol: "GMLVQ of rank 2, " + matrixRecipe +
			"; eigenvalues of Λ on all samples, accuracy on " + r.Splits.Description,
		Notes: []string{
			"The source gives a picture and no numbers: the penalty keeps Λ from collapsing onto one direction.",
			ourRecipe,
		},
	}
	for i, config := range settings {
		model, err := engine.Fit(ctx, e.Data[0], config, e.options)
		if err != nil {
			return nil, err
		}
		values := append(model.Eigenvalues(), 0) // data of one feature has no second
		c.Rows = append(c.Rows, rowOf(fmt.Sprintf("η = %g", config.LogDet), r.Configs[i],
			Figure{"first_eigenvalue", unpublished, metrics.Spread{Mean: values[0], SD: math.NaN()}},
			Figure{"second_eigenvalue", unpublished, metrics.Spread{Mean: values[1], SD: math.NaN()}},
			Figure{"test_accuracy", unpublished, r.Configs[i].TestAccuracy}))
	}
	return c, nil
}

const (
	segmentationFeatures = 16
	trainedPerClass      = 30
)

func (e *experiment) segmentation(ctx context.Context) (*Comparison, error) {
	d, err := joinSegmentation(e.Data)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Paper: matrixPaper, Protocol: "16 features, " + matrixRecipe, Notes: []string{ourRecipe}}
	var splits []split.Split
	if e.usersData {
		first := len(e.Data[0].Labels)
		splits = []split.Split{splitBy(len(d.Labels), func(row int) bool { return row < first })}
		c.Data = fmt.Sprintf("%d training samples of %s, %d test samples of %s",
			first, e.Data[0].Source, len(d.Labels)-first, e.Data[1].Source)
		c.Notes = append(c.Notes, "In the original split, all 210 training rows recur among the 2100 test rows, "+
			"which flatters the published and the measured errors alike.")
	} else {
		for draw := range cmp.Or(e.Splits, DefaultSegmentationSplits) {
			splits = append(splits, drawPerClass(d.Labels, rand.New(rand.NewPCG(e.options.Seed, uint64(draw)))))
		}
		c.Notes = append(c.Notes, fmt.Sprintf("This is not the original split, whose two files can be named: "+
			"%d training rows a class were drawn %d times from the built-in data, and the rest tested.",
			trainedPerClass, len(splits)))
	}
	models := []struct {
		name      string
		config    engine.Config
		published metrics.Float
	}{
		{"glvq", recipe("glvq", 0, 0), 0.17},
		{"gmlvq, rank 2", recipe("gmlvq", 2, 0), 0.165},
		{"gmlvq, full rank", recipe("gmlvq", segmentationFeatures, 0), 0.098},
		{"local gmlvq", recipe("lgmlvq", segmentationFeatures, 0), 0.056},
	}
	spec := study.Spec{Given: splits, NoNested: true}
	for _, m := range models {
		spec.Settings = append(spec.Settings, m.config)
	}
	r, err := study.Run(ctx, d, spec, e.options)
	if err != nil {
		return nil, err
	}
	for i, m := range models {
		accuracy := r.Configs[i].TestAccuracy
		testError := metrics.Spread{Mean: 1 - accuracy.Mean, SD: accuracy.SD}
		c.Rows = append(c.Rows, rowOf(m.name, r.Configs[i], Figure{"test_error", m.published, testError}))
	}
	return c, nil
}

// joinSegmentation stacks the sets, without the features 3 to 5, which are nearly constant.
func joinSegmentation(sets []*data.Dataset) (*data.Dataset, error) {
	first := sets[0]
	_, features := first.X.Dims()
	if features != segmentationFeatures && features != segmentationFeatures+3 {
		return nil, fmt.Errorf("%s has %d features: expected Image Segmentation's 19, or 16 of them", first.Source, features)
	}
	var x data.Matrix[float64]
	var labels []string
	for _, set := range sets {
		aligned, err := set.Align(first.Features, first.Axis, features)
		if err != nil {
			return nil, err
		}
		for i, label := range set.Labels {
			if !slices.Contains(first.Labels, label) {
				return nil, fmt.Errorf("%s: the class %q is not in %s", set.Place(i), label, first.Source)
			}
			row := make([]float64, features)
			aligned.X.Row(row, i)
			x = append(x, slices.Delete(row, 2, 2+features-segmentationFeatures))
			labels = append(labels, label)
		}
	}
	return &data.Dataset{X: x, Labels: labels, Source: first.Source}, nil
}

func splitBy(rows int, trains func(row int) bool) (s split.Split) {
	for row := range rows {
		if trains(row) {
			s.Train = append(s.Train, row)
		} else {
			s.Test = append(s.Test, row)
		}
	}
	return s
}

// drawPerClass trains on trainedPerClass random rows of each class, and tests the rest.
func drawPerClass(labels []string, rng *rand.Rand) split.Split {
	drawn, counts := make([]bool, len(labels)), map[string]int{}
	for _, row := range rng.Perm(len(labels)) {
		counts[labels[row]]++
		drawn[row] = counts[labels[row]] <= trainedPerClass
	}
	return splitBy(len(labels), func(row int) bool { return drawn[row] })
}

package reproduce

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

const divergencePaper = "Mwebaze, Schneider, Schleif, Haase, Villmann and Biehl: " +
	"Divergence based Learning Vector Quantization, ESANN 2010"

// variant is a row of that paper's tables.
type variant struct {
	distance string
	eta      float64
	// The published training and test accuracies, and training and test AUCs.
	published [4]metrics.Float
}

// config halves η, since the paper's update is half the gradient of its cost.
func (v variant) config() engine.Config {
	c := engine.Config{
		Calibrate: "off", // the paper decides by distance alone
		Model:     "glvq", Distance: v.distance, Prototypes: 1, Activation: "identity",
		Optimizer: "sgd", LR: v.eta / 2, Epochs: 200, BatchSize: 1,
		Init: "half-mean", ClassWeights: "none", Preprocess: "tic", Reduce: "auto",
	}
	if v.distance == "renyi" {
		c.Alpha = 2
	}
	return c
}

func configsOf(variants []variant) (configs []engine.Config) {
	for _, v := range variants {
		configs = append(configs, v.config())
	}
	return configs
}

func (e *experiment) compareVariants(ctx context.Context, variants []variant) (*Comparison, error) {
	r, err := e.holdOut(ctx, configsOf(variants), e.splits())
	if err != nil {
		return nil, err
	}
	c := &Comparison{
		Paper: divergencePaper,
		Protocol: "GLVQ with one prototype a class, rows that sum to 1, " +
			"200 online epochs from the mean of half of each class; " + r.Splits.Description,
	}
	for i, v := range variants {
		cell := r.Configs[i]
		c.Rows = append(c.Rows, rowOf(fmt.Sprintf("%s, η = %g", v.distance, v.eta), cell,
			Figure{"train_accuracy", v.published[0], cell.TrainAccuracy},
			Figure{"test_accuracy", v.published[1], cell.TestAccuracy},
			Figure{"train_auc", v.published[2], cell.TrainAUC},
			Figure{"test_auc", v.published[3], cell.TestAUC}))
	}
	return c, nil
}

func (e *experiment) wbc(ctx context.Context) (*Comparison, error) {
	c, err := e.compareVariants(ctx, []variant{
		{"euclidean", 1e-4, [4]metrics.Float{0.8500, 0.8446, 0.924, 0.918}},
		{"cauchy-schwarz", 1e-6, [4]metrics.Float{0.8635, 0.8533, 0.923, 0.916}},
		{"renyi", 1e-5, [4]metrics.Float{0.8444, 0.8417, 0.916, 0.910}},
	})
	if err != nil {
		return nil, err
	}
	c.Notes = []string{"Renyi's AUC depends on the floor under the prototypes' components, " +
		"which the paper doesn't state. Here it is 1e-5 over the number of features."}
	return c, nil
}

// searchSplits is the number of splits on which rates are tried.
const searchSplits = 5

// etas go down from the published rate, which is far too high for spectra of another scale.
var etas = []float64{2.5e-3, 2.5e-4, 2.5e-5, 2.5e-6, 2.5e-7, 2.5e-8, 2.5e-9, 2.5e-10, 2.5e-11}

func (e *experiment) spectra(ctx context.Context) (*Comparison, error) {
	variants := []variant{
		{distance: "euclidean", published: [4]metrics.Float{0.7799, 0.7570, 0.809, 0.787}},
		{distance: "cauchy-schwarz", published: [4]metrics.Float{0.7406, 0.6970, 0.825, 0.796}},
	}
	var tried []variant
	for _, v := range variants {
		for _, eta := range etas {
			v.eta = eta
			tried = append(tried, v)
		}
	}
	search, err := e.holdOut(ctx, configsOf(tried), min(searchSplits, e.splits()))
	if err != nil {
		return nil, err
	}
	for i := range variants {
		variants[i].eta = etas[bestTrained(search.Configs[i*len(etas):(i+1)*len(etas)])]
	}
	c, err := e.compareVariants(ctx, variants)
	if err != nil {
		return nil, err
	}
	measuredOn := "synthetic spectra"
	if e.usersData {
		measuredOn = e.Data[0].Source
	}
	c.Notes = []string{
		fmt.Sprintf("The paper's lung cancer spectra are not public. Its figures are of those, "+
			"and the measured ones are of %s: only the protocol is the same.", measuredOn),
		fmt.Sprintf("The published η = %g doesn't transfer. Of the rates from there to %g, in steps of ten, "+
			"each distance takes that with the best training accuracy on the first %d splits.",
			etas[0], etas[len(etas)-1], search.Splits.Count),
	}
	return c, nil
}

// bestTrained looks at no test row: it takes the fewest failures, then the training accuracy, then the cost.
func bestTrained(cells []study.Cell) int {
	best := slices.MinFunc(cells, func(a, b study.Cell) int {
		return cmp.Or(
			a.Failed-b.Failed,
			cmp.Compare(b.TrainAccuracy.Mean, a.TrainAccuracy.Mean),
			cmp.Compare(a.Cost.Mean, b.Cost.Mean),
		)
	})
	return slices.IndexFunc(cells, func(c study.Cell) bool { return c.Name == best.Name })
}

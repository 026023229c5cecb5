package engine_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

func ExampleFitMatrix() {
	ctx := context.Background()
	x := mat.NewDense(6, 2, []float64{1, 5, 2, 1, 1, 3, 8, 2, 9, 5, 8, 3})
	labels := []string{"low", "low", "low", "high", "high", "high"}
	model, err := engine.FitMatrix(ctx, x, labels, engine.Config{}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Classify(ctx, mat.NewDense(2, 2, []float64{0, 4, 10, 4})))
	// Output: [low high] <nil>
}

func ExampleFit() {
	pima, err := data.Read("example:pima", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := engine.Fit(context.Background(), pima, engine.Config{Rank: 2}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Describe())
	fmt.Println("most important:", model.FeatureName(model.TopFeatures(1)[0]))
	// Output:
	// gmlvq, euclidean, rank 2: 2 prototypes for 2 classes, 8 features, preprocessed by zscore+whiten
	// most important: glucose
}

package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

func ExampleRun() {
	wisconsin, err := data.Read("example:wbc", data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	settings, err := engine.Grid{"model": {"glvq", "gmlvq"}}.Configs()
	if err != nil {
		log.Fatal(err)
	}
	result, err := study.Run(context.Background(), wisconsin, study.Spec{Settings: settings, Folds: 5}, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("nested selection is above 95%:", result.Headline().TestAccuracy.Mean > 0.95)
	// Output: nested selection is above 95%: true
}

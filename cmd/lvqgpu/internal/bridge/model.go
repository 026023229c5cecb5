package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/lvqgpu/lvqgpu/cmd/lvqgpu/internal/results"
	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/metrics"
	"github.com/lvqgpu/lvqgpu/internal/dataset"
)

func (c *call) fit() error {
	var config engine.Config // with its defaults left open, since a start may have its own
	for _, s := range engine.Settings() {
		for _, value := range c.Settings[s.Name] {
			if err := s.Set(&config, value); err != nil {
				return err
			}
		}
	}
	o, err := c.compute()
	if err != nil {
		return err
	}
	d, err := c.samples()
	if err != nil {
		return err
	}
	if o.Start, err = c.start(d); err != nil {
		return err
	}
	began := time.Now()
	m, err := engine.Fit(c.ctx, d, config, o)
	c.engineTime = time.Since(began)
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return err
	}
	if m.Choice != nil {
		c.values["choice"] = m.Choice.What + ": " + m.Choice.Why
	}
	return c.describe(m, file.Bytes())
}

func (c *call) load() error {
	file, err := os.ReadFile(c.Path)
	if err != nil {
		return err
	}
	m, err := c.server.decode(file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return c.describe(m, file)
}

func (c *call) save() error {
	m, err := c.model()
	if err != nil {
		return err
	}
	return c.guard().Write(c.Path, results.ModelKind, m.Write)
}

func (c *call) model() (*engine.Model, error) { return c.server.decode(c.array("model").bytes) }

func (c *call) modelAndSamples() (*engine.Model, *data.Dataset, error) {
	m, modelErr := c.model()
	d, samplesErr := c.samples()
	return m, d, errors.Join(modelErr, samplesErr)
}

// describe gives a model's file, and what people read of it.
func (c *call) describe(m *engine.Model, file []byte) error {
	// Any sample shows how the training data had the points of its axis, and whether there are probabilities.
	blank := &data.Dataset{X: dataset.NewMatrix[float64](1, m.Input.Count), Features: m.Input.Names, Axis: m.Input.Axis}
	aligned, err := m.Align(blank)
	if err != nil {
		return err
	}
	answer, err := m.Predict(c.ctx, blank, engine.PredictOptions{})
	if err != nil {
		return err
	}
	c.values["model"] = map[string]any{
		"description": m.Describe(), "settings": m.Config.Params(), "seed": m.Seed, "cost": metrics.Float(m.Cost),
		"classes": m.Classes, "positive": m.PositiveName(), "inputs": m.Input.Count, "input_names": m.Input.Names,
		"column_names": m.Columns.Names, "order": dataset.OriginOf(aligned).Order, "axes": axes(m),
		"bands": m.Bands, "rank": m.Rank(), "probabilities": answer.Probabilities.Rows > 0,
	}
	c.values["history"], c.values["stopped"] = results.History(m), m.Stopped
	c.give(
		vector("model", file), vector("input_axis", m.Input.Axis), vector("column_axis", m.Columns.Axis),
		matrix("prototypes", m.Prototypes), integers("prototype_classes", m.PrototypeClasses),
		matrix("omega", m.RawOmega()), integers("matrix_of", m.MatrixOf),
		vector("relevances", m.Relevances()), vector("importance", m.Importance),
		vector("eigenvalues", m.Eigenvalues()),
	)
	return nil
}

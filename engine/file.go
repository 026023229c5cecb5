package engine

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lvqgpu/lvqgpu/engine/internal/explain"
	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/modelfile"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

// Save writes the model to a file, whole or not at all. docs/model-file.md describes the format.
func (m *Model) Save(path string) error { return output.Write(path, m.Write) }

// Write writes the model in the format of Save. The same model gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	behind, err := model.Behind(m)
	if err != nil {
		return err
	}
	if w == nil {
		return errors.New("the writer is nil")
	}
	if behind, err = explain.ToPassOn(behind); err != nil {
		return err
	}
	return modelfile.Write(w, behind)
}

// KeepingMetric gives a model that is saved and exported with all that m has of its metric. Without it, one
// from a file of format 1 is first Cut as a new one would be, or refused if it holds its rows and can't be.
func (m *Model) KeepingMetric() *Model {
	return read(m, func(m *model.Model) *Model {
		kept := *m
		kept.KeepMetric = m.Cut == nil
		return newModel(&kept)
	})
}

// Load reads a model from a file.
func Load(path string) (*Model, error) {
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := Decode(contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Decode reads a model from what Write wrote.
func Decode(contents []byte) (*Model, error) {
	m, err := modelfile.Decode(contents)
	if err != nil {
		return nil, err
	}
	return newModel(m), nil
}

// IsModel reports whether a file starts as a model does.
func IsModel(path string) bool { return modelfile.Is(path) }

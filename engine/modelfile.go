package engine

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
	"github.com/lvqgpu/lvqgpu/internal/output"
)

// The model file is described in docs/model-file.md. Every version must stay readable.
const (
	modelFormat  = "lvqgpu model"
	modelVersion = 1
	headerEntry  = "model.json"
)

type fileColumns struct {
	Count int       `json:"count"`
	Names []string  `json:"names,omitempty"`
	Axis  []float64 `json:"axis,omitempty"`
}

type fileStep struct {
	Name string    `json:"name"`
	Args []float64 `json:"args,omitempty"`
}

type fileHeader struct {
	Format           string      `json:"format"`
	Version          int         `json:"version"`
	Config           Config      `json:"settings"`
	Seed             uint64      `json:"seed"`
	Cost             *float64    `json:"cost"`
	Classes          []string    `json:"classes"`
	Counts           []int       `json:"counts"`
	Positive         int         `json:"positive"`
	LabelName        string      `json:"label_name,omitempty"`
	Input            fileColumns `json:"input"`
	Steps            []fileStep  `json:"steps"`
	Distance         string      `json:"distance"`
	Floor            float64     `json:"floor,omitempty"`
	PrototypeClasses []int       `json:"prototype_classes"`
	MatrixOf         []int       `json:"matrix_of,omitempty"`
	Rest             float64     `json:"whitening_rest,omitempty"`
	Variance         float64     `json:"variance,omitempty"`
	Dimension        float64     `json:"dimension,omitempty"`
}

// array is an entry of float64 values: a vector, or a matrix.
type array struct {
	name   string
	vector *[]float64
	matrix *Matrix
}

func (m *Model) arrays() []array {
	list := []array{
		{name: "prototypes", matrix: &m.Prototypes}, {name: "omega", matrix: &m.Omega},
		{name: "whitening_basis", matrix: &m.Whitening.Basis}, {name: "whitening_map", matrix: &m.Whitening.Map},
		{name: "mean", vector: &m.Mean}, {name: "scale", vector: &m.Scale}, {name: "lambda", vector: &m.Lambda},
		{name: "log_priors", vector: &m.LogPriors}, {name: "log_variances", vector: &m.LogVariances},
		{name: "deviations", vector: &m.Deviations}, {name: "importance", vector: &m.Importance},
	}
	for i := range m.Steps {
		list = append(list, array{name: fmt.Sprint("step", i), vector: &m.Steps[i].Fitted})
	}
	return list
}

// Save writes the model to a file, whole or not at all.
func (m *Model) Save(path string) error { return output.Write(path, m.Write) }

// Write writes the model in the format of Save. The same model gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	header := fileHeader{
		Format: modelFormat, Version: modelVersion, Config: m.Config, Seed: m.Seed, Classes: m.Classes, Counts: m.Counts,
		Positive: m.Positive, LabelName: m.LabelName, Input: fileColumns(m.Input), Distance: m.Distance,
		PrototypeClasses: m.PrototypeClasses, MatrixOf: m.MatrixOf, Rest: m.Whitening.Rest, Variance: m.Variance, Dimension: m.Dimension,
	}
	if !math.IsNaN(m.Cost) {
		header.Cost = &m.Cost
	}
	if m.Config.divergence() {
		header.Floor = graph.Floor(m.Columns.Count)
	}
	for _, s := range m.Steps {
		header.Steps = append(header.Steps, fileStep{s.Name, s.Args})
	}
	archive := zip.NewWriter(w)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: headerEntry})
	if err == nil {
		err = json.NewEncoder(entry).Encode(header)
	}
	for _, a := range m.arrays() {
		var values Matrix
		if a.matrix != nil {
			values = *a.matrix
		} else if *a.vector != nil {
			values = dense.Of(*a.vector, len(*a.vector))
		}
		if values.Rows > 0 && err == nil {
			entry, err = archive.CreateHeader(&zip.FileHeader{Name: a.name + ".f64"})
		}
		for i := 0; i < values.Rows && err == nil; i++ {
			err = binary.Write(entry, binary.LittleEndian, values.Row(i))
		}
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// IsModel reports whether a file starts as a model does.
func IsModel(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, nameOffset+len(headerEntry))
	n, _ := io.ReadFull(file, start)
	return startsAsModel(start[:n])
}

// nameOffset is where a zip archive has its first entry's name.
const nameOffset = 30

func startsAsModel(contents []byte) bool {
	return bytes.HasPrefix(contents, []byte("PK")) && bytes.HasPrefix(contents[min(nameOffset, len(contents)):], []byte(headerEntry))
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
	if !startsAsModel(contents) {
		return nil, errors.New("not an lvqgpu model")
	}
	damaged := func(err error) error { return fmt.Errorf("the model file is damaged or cut short: %w", err) }
	entries, err := unpack(contents)
	if err != nil {
		return nil, damaged(err)
	}
	var stamp struct{ Version int }
	if json.Unmarshal(entries[headerEntry], &stamp) == nil && stamp.Version > modelVersion {
		return nil, fmt.Errorf("the model has format version %d, and this lvqgpu reads up to %d: update lvqgpu", stamp.Version, modelVersion)
	}
	m, err := fromEntries(entries)
	if err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

// unpack checks each entry's checksum. Entries are not compressed, so they can't outgrow the file.
func unpack(contents []byte) (map[string][]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return nil, err
	}
	entries, room := map[string][]byte{}, uint64(len(contents))
	for _, file := range archive.File {
		start, err := file.DataOffset()
		size := file.UncompressedSize64
		if err != nil || file.Method != zip.Store || size > room || start < 0 || uint64(start)+size > uint64(len(contents)) {
			return nil, fmt.Errorf("entry %q is not stored as it should be", file.Name)
		}
		entry, err := file.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, entry)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %q: %w", file.Name, err)
		}
		entries[file.Name], room = contents[start:][:size], room-size
	}
	return entries, nil
}

func fromEntries(entries map[string][]byte) (*Model, error) {
	var h fileHeader
	if err := json.Unmarshal(entries[headerEntry], &h); err != nil || h.Format != modelFormat || h.Version < 1 {
		return nil, errors.Join(errors.New("its header is not a model's"), err)
	}
	delete(entries, headerEntry)
	m := &Model{
		Config: h.Config, Seed: h.Seed, Cost: math.NaN(), Classes: h.Classes, Counts: h.Counts, Positive: h.Positive,
		LabelName: h.LabelName, Input: prep.Columns(h.Input), Distance: h.Distance, PrototypeClasses: h.PrototypeClasses,
		MatrixOf: h.MatrixOf, Variance: h.Variance, Dimension: h.Dimension,
	}
	if m.Whitening.Rest = h.Rest; h.Cost != nil {
		m.Cost = *h.Cost
	}
	for _, s := range h.Steps {
		m.Steps = append(m.Steps, prep.Step{Name: s.Name, Args: s.Args})
	}
	for _, a := range m.arrays() {
		stored := entries[a.name+".f64"]
		if delete(entries, a.name+".f64"); len(stored) == 0 {
			continue
		}
		values := make([]float64, len(stored)/8)
		if _, err := binary.Decode(stored, binary.LittleEndian, values); err != nil || len(stored)%8 != 0 || !finite(values) {
			return nil, fmt.Errorf("%s is not a list of finite numbers", a.name)
		}
		if a.matrix != nil {
			a.matrix.Data = values
		} else {
			*a.vector = values
		}
	}
	for name := range entries {
		return nil, fmt.Errorf("it has an unknown entry %q", name)
	}
	// Every model starts by imputing, whose means bound the number of columns by the file's size.
	if len(m.Steps) == 0 || m.Steps[0].Name != prep.Impute || len(m.Steps[0].Fitted) != m.Input.Count {
		return nil, errors.New("it lacks the features' means")
	}
	pipeline, err := prep.New(m.Steps, m.Input)
	if err != nil {
		return nil, err
	}
	m.Columns = pipeline.Out()
	return m, m.shape()
}

package modelfile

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

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/prep"
	"github.com/lvqgpu/lvqgpu/graph"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// nameOffset is where a zip archive has its first entry's name.
const nameOffset = 30

// Is reports whether a file starts as a model does.
func Is(path string) bool {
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

func startsAsModel(contents []byte) bool {
	firstName := contents[min(nameOffset, len(contents)):]
	return bytes.HasPrefix(contents, []byte("PK")) && bytes.HasPrefix(firstName, []byte(headerEntry))
}

// Decode reads a model from what Write wrote, and checks it.
func Decode(contents []byte) (*model.Model, error) {
	if !startsAsModel(contents) {
		return nil, errors.New("not an lvqgpu model")
	}
	damaged := func(err error) error { return fmt.Errorf("the model file is damaged or cut short: %w", err) }
	files, err := unpack(contents)
	if err != nil {
		return nil, damaged(err)
	}
	var stamp struct{ Version int }
	if json.Unmarshal(files[headerEntry], &stamp) == nil && stamp.Version > version {
		return nil, fmt.Errorf("the model has format version %d, and this lvqgpu reads up to %d: update lvqgpu",
			stamp.Version, version)
	}
	m, err := files.model()
	if err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

// unread holds, by name, an archive's files that have not been taken yet.
type unread map[string][]byte

func (u unread) take(name string) []byte {
	contents := u[name]
	delete(u, name)
	return contents
}

// unpack checks each entry's checksum. Entries are not compressed, so they can't outgrow the file.
func unpack(contents []byte) (unread, error) {
	archive, err := zip.NewReader(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return nil, err
	}
	files, room := unread{}, uint64(len(contents))
	for _, file := range archive.File {
		start, err := file.DataOffset()
		size := file.UncompressedSize64
		inside := size <= room && start >= 0 && uint64(start)+size <= uint64(len(contents))
		if err != nil || file.Method != zip.Store || !inside {
			return nil, fmt.Errorf("entry %q is not stored as it should be", file.Name)
		}
		reader, err := file.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, reader)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %q: %w", file.Name, err)
		}
		files[file.Name] = contents[start:][:size]
		room -= size
	}
	return files, nil
}

func (u unread) model() (*model.Model, error) {
	var h header
	if err := json.Unmarshal(u.take(headerEntry), &h); err != nil || h.Format != format || h.Version < 1 {
		return nil, errors.Join(errors.New("its header is not a model's"), err)
	}
	m := h.model()
	if err := u.fill(stepEntries(m)); err != nil {
		return nil, err
	}
	// Every model starts by filling in, with means that bound the number of columns by the file's size.
	if len(m.Steps) == 0 || !m.Steps[0].Fills() || len(m.Steps[0].Fitted) != m.Input.Count {
		return nil, errors.New("it lacks the features' means")
	}
	pipeline, err := prep.New(m.Steps, m.Input)
	if err != nil {
		return nil, err
	}
	m.Columns = pipeline.Out()
	if err := u.fill(entries(m)); err != nil {
		return nil, err
	}
	for name := range u {
		return nil, fmt.Errorf("it has an unknown entry %q", name)
	}
	return m, m.Check()
}

func (h header) model() *model.Model {
	m := &model.Model{
		Config: h.Config, Seed: h.Seed, Cost: orNaN(h.Cost), Seen: h.Seen, Stopped: h.Stopped,
		Classes: h.Classes, Counts: h.Counts, Positive: h.Positive, LabelName: h.LabelName,
		Input: prep.Columns{Count: h.Input.Count, Names: h.Input.Names, Axis: h.Input.Axis},
		Order: h.Input.Order, Gaps: h.Input.Gaps, Units: h.Units, Bands: h.Bands,
		NoPositive: h.NoPositive,
		Distance:   graph.DistanceNamed(h.Distance), PrototypeClasses: h.PrototypeClasses, MatrixOf: h.MatrixOf,
		Arrays: map[string]dense.Matrix{}, KeepMetric: h.KeepMetric, Unscreened: h.Version == 1,
	}
	if h.Cut != nil {
		m.Cut = &model.Cut{Rank: h.Cut.Rank, Pairs: model.Pairs{Bins: h.Cut.Bins}}
	}
	m.Scaling.Whitening.Rest = h.Rest
	for _, p := range h.History {
		m.History = append(m.History, model.CurvePoint{
			Epoch: p.Epoch, Cost: orNaN(p.Cost), TrainError: orNaN(p.TrainError), TestError: math.NaN(),
		})
	}
	if h.Variance != 0 {
		m.Arrays[graph.Variance] = dense.Of([]float64{h.Variance}, 1)
		m.Arrays[graph.Dimension] = dense.Of([]float64{h.Dimension}, 1)
	}
	for _, s := range h.Steps {
		m.Steps = append(m.Steps, prep.Step{Name: s.Name, Args: s.Args})
	}
	return m
}

// fill sets those of the entries that the archive has.
func (u unread) fill(list []entry) error {
	for _, e := range list {
		stored := u.take(e.name + arraySuffix)
		if len(stored) == 0 {
			continue
		}
		values := make([]float64, len(stored)/8)
		_, err := binary.Decode(stored, binary.LittleEndian, values)
		if err != nil || len(stored)%8 != 0 || !source.Finite(values...) {
			return fmt.Errorf("%s is not a list of finite numbers", e.name)
		}
		if !e.set(values) {
			return fmt.Errorf("%s does not fill its rows", e.name)
		}
	}
	return nil
}

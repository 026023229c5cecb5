package modelfile

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine/internal/model"
	"github.com/lvqgpu/lvqgpu/graph"
)

// Write writes a model. The same model gives the same bytes.
func Write(w io.Writer, m *model.Model) error {
	archive := zip.NewWriter(w)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: headerEntry})
	if err != nil {
		return err
	}
	if err := json.NewEncoder(file).Encode(headerOf(m)); err != nil {
		return err
	}
	for _, e := range slices.Concat(entries(m), stepEntries(m)) {
		if err := e.write(archive); err != nil {
			return err
		}
	}
	return archive.Close()
}

func headerOf(m *model.Model) header {
	h := header{
		Format: format, Version: version, Config: m.Config, Seed: m.Seed, Cost: orNull(m.Cost),
		Classes: m.Classes, Counts: m.Counts, Positive: m.Positive, LabelName: m.LabelName,
		Input:      columns{m.Input.Count, m.Input.Names, m.Input.Axis, m.Order, m.Gaps},
		NoPositive: m.NoPositive,
		Distance:   m.Distance.Name, PrototypeClasses: m.PrototypeClasses, MatrixOf: m.MatrixOf,
		Rest: m.Scaling.Whitening.Rest, Variance: m.Number(graph.Variance), Dimension: m.Number(graph.Dimension),
		KeepMetric: m.KeepMetric, Seen: m.Seen, Stopped: m.Stopped, Units: m.Units, Bands: m.Bands,
	}
	if m.Cut != nil {
		h.Cut = &cut{m.Cut.Rank, m.Cut.Pairs.Bins}
	}
	for _, p := range m.History {
		h.History = append(h.History, point{p.Epoch, orNull(p.Cost), orNull(p.TrainError)})
	}
	if m.Geometry().Positive {
		h.Floor = graph.Floor(m.Columns.Count)
	}
	for _, s := range m.Steps {
		h.Steps = append(h.Steps, step{s.Name, s.Args})
	}
	return h
}

func (e entry) write(archive *zip.Writer) error {
	values := e.get()
	if values.Rows == 0 {
		return nil
	}
	file, err := archive.CreateHeader(&zip.FileHeader{Name: e.name + arraySuffix})
	for i := 0; i < values.Rows && err == nil; i++ {
		err = binary.Write(file, binary.LittleEndian, values.Row(i))
	}
	return err
}

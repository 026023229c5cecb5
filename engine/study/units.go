package study

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// A study's work is a row of units: blocks of splits with all cells, then the final unit with the choice and the
// refit on all samples, then one for each permutation.

func (m *manifest) finalUnit() int { return (m.Splits.Count + m.SplitsPerUnit - 1) / m.SplitsPerUnit }
func (m *manifest) units() int     { return m.finalUnit() + 1 + m.Permutations }

func (m *manifest) unitsOf(s Shard) (units []int) {
	for unit := range m.units() {
		if s.owns(unit) {
			units = append(units, unit)
		}
	}
	return units
}

// splitsOf gives the range of a unit's splits. All samples together count as one split more, after the last.
func (m *manifest) splitsOf(unit int) (from, to int) {
	switch {
	case unit < m.finalUnit():
		return unit * m.SplitsPerUnit, min((unit+1)*m.SplitsPerUnit, m.Splits.Count)
	case unit == m.finalUnit():
		return m.Splits.Count, m.Splits.Count + 1
	}
	return 0, m.Splits.Count
}

func (m *manifest) shapeOf(unit int) journal.Shape {
	s := journal.Shape{
		Cells: m.cells(), Baselines: len(m.BaselineNames), Samples: m.Data.Samples,
		Classes: len(m.Data.Classes), Figures: len(figureNames), Scores: len(m.scoredClasses()),
	}
	if unit < m.finalUnit() {
		from, to := m.splitsOf(unit)
		s.Splits = to - from
	}
	for _, columns := range m.Columns {
		s.Columns = append(s.Columns, columns.Count)
	}
	return s
}

// store keeps finished units.
type store interface {
	put(units []*journal.Unit) error
	get(number int) (*journal.Unit, error)
}

// inMemory is the store of a study without a folder.
type inMemory map[int]*journal.Unit

func (m inMemory) get(number int) (*journal.Unit, error) { return m[number], nil }

func (m inMemory) put(units []*journal.Unit) error {
	for _, u := range units {
		m[u.Number] = u
	}
	return nil
}

// In a folder each unit is a file that is written whole or not at all. So no crash leaves anything to repair, and
// shards never write to the same file.
const unitSuffix = ".json.gz"

var errNotDone = errors.New("it is not done")

func (f *folder) unitPath(number int) string {
	return f.Path(journalFolder, fmt.Sprintf("%06d%s", number, unitSuffix))
}

func (f *folder) put(units []*journal.Unit) error {
	const waitingForDisk = 8
	return parallel.Threads(waitingForDisk).Try(len(units), func(_, i int) error {
		units[i].Study = f.studyID
		return output.Write(f.unitPath(units[i].Number), units[i].Write)
	})
}

func (f *folder) get(number int) (*journal.Unit, error) {
	path := f.unitPath(number)
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, errNotDone)
	} else if err != nil {
		return nil, err
	}
	u, err := journal.Decode(stored)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w)", path, err)
	case u.Study != f.studyID || u.Number != number || !f.shapeOf(number).Fits(u):
		return nil, fmt.Errorf("%s is not of this study", path)
	case u.HasModelFile():
		model, err := os.ReadFile(f.Path(ModelFile))
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(model)) != u.Model.SHA256 {
			return nil, fmt.Errorf("%s is missing or has been changed", f.Path(ModelFile))
		}
	}
	return u, nil
}

// saveModel gives the file's hash.
func (f *folder) saveModel(m *engine.Model) (string, error) {
	hash := sha256.New()
	err := output.Write(f.Path(ModelFile), func(w io.Writer) error { return m.Write(io.MultiWriter(w, hash)) })
	return hex.EncodeToString(hash.Sum(nil)), err
}

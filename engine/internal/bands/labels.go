package bands

import (
	"math"

	"github.com/lvqgpu/lvqgpu/engine/internal/source"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/internal/dense"
)

// labellings is many ways to label the samples: the true one, that of each fold's training rows, and the shuffles.
// Each is coded as orthonormal contrasts between its classes.
type labellings struct {
	// codes has a row for each sample. Its columns go through all labellings for one contrast, and then the next.
	codes            dense.Matrix
	count, contrasts int
	// kept is, for each labelling that is no shuffle, its share of the rows.
	kept []float64
}

func (s *search) labellings(seed uint64) (*labellings, error) {
	const mostContrasts = 16 // beyond that, the screening takes several classes for one
	samples, err := split.New(s.classOf, s.groups)
	if err != nil {
		return nil, err
	}
	l := &labellings{count: 1 + len(s.folds) + shuffles, contrasts: min(len(s.model.Classes)-1, mostContrasts)}
	l.codes = dense.New(len(s.classOf), l.count*l.contrasts)
	all := source.Every(len(s.classOf))
	l.code(0, s.classOf, all)
	l.kept = []float64{1}
	for i, fold := range s.folds {
		l.code(1+i, s.classOf, fold.Train)
		l.kept = append(l.kept, float64(len(fold.Train))/float64(len(all)))
	}
	for i := range shuffles {
		l.code(len(l.kept)+i, samples.Permutation(seed, i), all)
	}
	return l, nil
}

// code sets Helmert's contrasts of some rows: each class against those before it.
func (l *labellings) code(labelling int, classOf, rows []int) {
	classes := l.contrasts + 1
	counts := make([]float64, classes)
	for _, row := range rows {
		counts[classOf[row]%classes]++
	}
	before := 0.0
	for class, own := range counts {
		if own > 0 && before > 0 {
			column := (class-1)*l.count + labelling
			ofOwn, ofEarlier := math.Sqrt(before/own/(before+own)), -math.Sqrt(own/before/(before+own))
			for _, row := range rows {
				if its := classOf[row] % classes; its == class {
					l.codes.Row(row)[column] = ofOwn
				} else if its < class {
					l.codes.Row(row)[column] = ofEarlier
				}
			}
		}
		before += own
	}
}

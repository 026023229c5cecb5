package export

import (
	"math"
	"slices"
	"testing"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/internal/enginetest"
)

func TestASpectrumMayLackTheRangeThatIsCutOut(t *testing.T) {
	d := spectra(24, 70)
	x := enginetest.MatrixOf(d)
	for row := range 24 {
		copy(x.RawRowView(row)[16+row/23*20:], slices.Repeat([]float64{math.NaN()}, 9))
	}
	m := fit(t, d, engine.Config{Model: "glvq", Preprocess: "cut:120:133+zscore"})
	agree(t, []trial{{m, x, 23, 1e-9}})
	lacking := data.FromMatrix(x, nil)
	lacking.Axis = d.Axis
	if got := enginetest.Predictions(t, m, lacking).Verdicts[23]; got != engine.Unusable {
		t.Errorf("a gap elsewhere is %s", got)
	}
}

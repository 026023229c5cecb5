package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lvqgpu/lvqgpu/internal/testenv"
)

func TestAllSidesOfTheRaceLearnAnEasyTable(t *testing.T) {
	python, folder := testenv.Python(t), t.TempDir()
	if err := RacePeers(t.Context(), python, folder, nil); err == nil || !strings.Contains(err.Error(), "no NAME.csv") {
		t.Errorf("an empty folder gives %v", err)
	}
	rng, table, folds := rand.New(rand.NewPCG(1, 1)), "class,a,b\n", ""
	for row := range 48 {
		table += fmt.Sprintf("c%d,%f,%f\n", row%2, float64(8*(row%2))+rng.NormFloat64(), rng.NormFloat64())
		folds += fmt.Sprintln(row % 3)
	}
	for name, text := range map[string]string{"easy.csv": table, "other.csv": table, "folds/easy.txt": folds} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal(path, err)
		}
	}
	var races []Race
	if err := RacePeers(t.Context(), python, folder, func(r Race) { races = append(races, r) }); err != nil {
		t.Fatal(err)
	}
	if len(races) != 1 || min(races[0].Ours.Accuracy, races[0].PLSDA.Accuracy, races[0].SVM.Accuracy) < 0.95 {
		t.Errorf("%+v", races)
	}
}

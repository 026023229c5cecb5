package bench

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npz"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

//go:embed rival.py
var rivalScript []byte

// Frameworks are those that the rival is written in.
var Frameworks = []string{"jax", "torch"}

// Rival is rival.py, ready to train one workload on our samples, from our splits and our starts.
type Rival struct {
	python, folder string
	workload       Workload
}

// NewRival prepares the rival for a Python that has NumPy, JAX and PyTorch. It must be closed.
func NewRival(ctx context.Context, python string, w Workload, d *data.Dataset) (*Rival, error) {
	arrays, err := sharedStart(ctx, w, d)
	if err != nil {
		return nil, err
	}
	r := &Rival{python: python, workload: w}
	if r.folder, err = os.MkdirTemp("", "lvqgpu-rival-"); err != nil {
		return nil, err
	}
	err = errors.Join(os.WriteFile(filepath.Join(r.folder, "rival.py"), rivalScript, 0o600), npz.Write(filepath.Join(r.folder, "data.npz"), arrays))
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close removes the rival's files.
func (r *Rival) Close() error { return os.RemoveAll(r.folder) }

func sharedStart(ctx context.Context, w Workload, d *data.Dataset) (map[string]any, error) {
	x, row := make([]float32, 0, w.Samples*w.Features), make([]float64, w.Features)
	var y, rows []int64
	_, classOf := d.Classes()
	for i, class := range classOf {
		d.X.Row(row, i)
		for _, v := range row {
			x = append(x, float32(v))
		}
		y = append(y, int64(class))
	}
	w.Config.Epochs = engine.Zero
	runs, err := w.runs(d)
	if err != nil {
		return nil, err
	}
	prototypes, omega := make([][]float64, len(runs)), make([][]float64, len(runs))
	_, err = fit(ctx, d, engine.Options{Device: "cpu"}, runs, func(i int, f *engine.Fitted) error {
		m, err := f.Model()
		if err == nil {
			prototypes[i], omega[i] = engine.Dense(m.Prototypes).RawMatrix().Data, engine.Dense(m.Omega).RawMatrix().Data
		}
		return err
	})
	for _, run := range runs {
		for _, row := range run.Train {
			rows = append(rows, int64(row))
		}
	}
	arrays := map[string]any{"X.npy": x, "y.npy": y, "prototypes.npy": slices.Concat(prototypes...)}
	if rows != nil {
		arrays["rows.npy"] = rows
	}
	if len(omega[0]) > 0 {
		arrays["omega.npy"] = slices.Concat(omega...)
	}
	return arrays, err
}

// Run trains in one framework, on the CPU or with cuda set on a GPU. Its time leaves out
// compilation, preprocessing and the start.
func (r *Rival) Run(ctx context.Context, framework string, cuda bool) (t Timing, err error) {
	device := "cpu"
	if cuda {
		device = "cuda"
	}
	command := exec.CommandContext(ctx, r.python, filepath.Join(r.folder, "rival.py"), r.workload.Name, filepath.Join(r.folder, "data.npz"),
		"--framework", framework, "--device", device,
		"--epochs", strconv.Itoa(r.workload.Config.Epochs), "--splits", strconv.Itoa(r.workload.Splits))
	// These pin OpenBLAS to older processors, and would slow the rival.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	var complaints bytes.Buffer
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		lines := strings.Split(strings.TrimSpace(complaints.String()), "\n")
		return t, fmt.Errorf("the rival in %s: %w: %s", framework, err, lines[len(lines)-1])
	}
	return t, json.Unmarshal(out, &t)
}

package bench

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
)

//go:embed rival.py
var rivalScript []byte

// Frameworks are those that the rival is written in.
var Frameworks = []string{"jax", "torch"}

// Rival is rival.py, ready to train one workload on our samples, from our splits and our starts.
type Rival struct {
	workload, folder string
	// processes has one for each framework that has not failed.
	processes []*process
}

// StartRival starts the rival in a Python that has NumPy and the frameworks. It must be closed.
func StartRival(
	ctx context.Context, python string, frameworks []string, onGPU bool, w Workload, d *data.Dataset,
) (*Rival, error) {
	folder, err := os.MkdirTemp("", "lvqgpu-rival-")
	if err != nil {
		return nil, err
	}
	r, script := &Rival{workload: w.Name, folder: folder}, filepath.Join(folder, "rival.py")
	err = errors.Join(os.WriteFile(script, rivalScript, 0o600), writeSamples(folder, d), writeStarts(ctx, folder, w, d))
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	device := "cpu"
	if onGPU {
		device = "cuda"
	}
	for _, framework := range frameworks {
		p, err := start(framework, exec.CommandContext(ctx, python, script, w.Name, folder,
			"--framework", framework, "--device", device,
			"--epochs", strconv.Itoa(w.Config.Epochs), "--splits", strconv.Itoa(w.Splits)))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("the rival in %s: %w", framework, err), r.Close())
		}
		r.processes = append(r.processes, p)
	}
	return r, nil
}

// Await returns when the rival has loaded its data and compiled what it can, and is idle.
func (r *Rival) Await() error {
	return r.inTurn(func(p *process) error { return p.answers.Decode(new(string)) })
}

// Time trains once in each framework and precision.
func (r *Rival) Time(each func(side string, t Timing)) error {
	return r.inTurn(func(p *process) error {
		var answer []struct {
			Side string `json:"side"`
			Timing
		}
		if _, err := fmt.Fprintln(p.requests); err != nil {
			return err
		}
		err := p.answers.Decode(&answer)
		for _, a := range answer {
			each(a.Side, a.Timing)
		}
		return err
	})
}

// inTurn talks to each process, and ends those that fail.
func (r *Rival) inTurn(talk func(*process) error) (failures error) {
	r.processes = slices.DeleteFunc(r.processes, func(p *process) bool {
		err := talk(p)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("the rival in %s, on %s: %s", p.framework, r.workload, p.end(err)))
		}
		return err != nil
	})
	return failures
}

// Close ends the rival, and removes its files.
func (r *Rival) Close() error {
	for _, p := range r.processes {
		p.end(io.EOF)
	}
	return os.RemoveAll(r.folder)
}

// process is rival.py in one framework.
type process struct {
	framework  string
	command    *exec.Cmd
	requests   io.Writer
	answers    *json.Decoder
	complaints bytes.Buffer
}

func start(framework string, command *exec.Cmd) (p *process, err error) {
	p = &process{framework: framework, command: command}
	// These pin OpenBLAS to older processors, and would slow the rival.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	// PyTorch's compiler has workers, which may outlive it with the pipes open.
	command.Stderr, command.WaitDelay = &p.complaints, time.Second
	if p.requests, err = command.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(answers)
	return p, command.Start()
}

// end stops the process, and gives its last complaint, or else the cause.
func (p *process) end(cause error) string {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
	lines := strings.Split(strings.TrimSpace(cause.Error()+"\n"+p.complaints.String()), "\n")
	return lines[len(lines)-1]
}

// writeArray writes rows of numbers as they are in memory, which NumPy reads at the speed of the disk.
func writeArray[T float32 | float64 | int64](folder, name string, rows int, row func(int) []T) error {
	file, err := os.Create(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	for i := 0; i < rows && err == nil; i++ {
		err = binary.Write(file, binary.NativeEndian, row(i))
	}
	return errors.Join(err, file.Close())
}

func converted[To float32 | int64, From float64 | int](values []From) []To {
	out := make([]To, len(values))
	for i, v := range values {
		out[i] = To(v)
	}
	return out
}

func writeSamples(folder string, d *data.Dataset) error {
	samples, features := d.X.Dims()
	_, classOf := d.Classes()
	row := make([]float64, features)
	return errors.Join(
		writeArray(folder, "y", 1, func(int) []int64 { return converted[int64](classOf) }),
		writeArray(folder, "x", samples, func(i int) []float32 {
			d.X.Row(row, i)
			return converted[float32](row)
		}))
}

func writeStarts(ctx context.Context, folder string, w Workload, d *data.Dataset) error {
	w.Config.Epochs = engine.Zero
	runs, err := w.runs(d)
	if err != nil {
		return err
	}
	prototypes, omega := make([][]float64, len(runs)), make([][]float64, len(runs))
	_, err = fit(ctx, d, engine.Options{Device: "cpu", KeepMetric: true}, runs, func(i int, f *engine.Fitted) error {
		m, err := f.Model()
		if err == nil {
			prototypes[i], omega[i] = engine.Dense(m.Prototypes).RawMatrix().Data, engine.Dense(m.Omega).RawMatrix().Data
		}
		return err
	})
	return errors.Join(err,
		writeArray(folder, "rows", len(runs), func(i int) []int64 { return converted[int64](runs[i].Train) }),
		writeArray(folder, "prototypes", len(runs), func(i int) []float64 { return prototypes[i] }),
		writeArray(folder, "omega", len(runs), func(i int) []float64 { return omega[i] }))
}

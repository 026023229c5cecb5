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
	"strings"
	"time"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/data"
	"github.com/lvqgpu/lvqgpu/engine/split"
	"github.com/lvqgpu/lvqgpu/engine/study"
)

//go:embed peers.py
var peersScript string

// Finish is one side's mean test accuracy on a dataset, and its time after reading.
type Finish struct {
	Accuracy float64 `json:"accuracy"`
	Seconds  float64 `json:"seconds"`
}

// Race is the default study of one dataset, beside the peers of peers.py on the same folds.
type Race struct {
	Name  string `json:"name"`
	Ours  Finish `json:"lvqgpu"`
	PLSDA Finish `json:"plsda"`
	SVM   Finish `json:"svm"`
}

// RacePeers races on each NAME.csv of a folder that has fold files, folds/NAME.txt or folds/NAME.*.txt. Every side has
// one thread. The Python needs scikit-learn, and without one only our side runs.
func RacePeers(ctx context.Context, python, folder string, each func(Race)) error {
	tables, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	folds, _ := os.ReadDir(filepath.Join(folder, "folds")) // their lack is named below
	err = fmt.Errorf("%s has no NAME.csv with a folds/NAME.txt", folder)
	for _, table := range tables {
		name, isTable := strings.CutSuffix(table.Name(), ".csv")
		var foldFiles []string
		for _, file := range folds {
			if isTable && strings.HasPrefix(file.Name(), name+".") {
				foldFiles = append(foldFiles, filepath.Join(folder, "folds", file.Name()))
			}
		}
		if foldFiles == nil {
			continue
		}
		r := Race{Name: name}
		if err = r.run(ctx, python, filepath.Join(folder, table.Name()), foldFiles); err != nil {
			break
		}
		each(r)
	}
	return err
}

func (r *Race) run(ctx context.Context, python, table string, foldFiles []string) error {
	d, err := data.Read(table, data.Options{})
	if err != nil {
		return err
	}
	began := time.Now()
	for _, file := range foldFiles {
		result, err := study.Run(ctx, d, study.Spec{FoldsFrom: file}, engine.Options{Device: "cpu", Threads: 1})
		if err != nil {
			return err
		}
		r.Ours.Accuracy += result.Headline().TestAccuracy.Mean / float64(len(foldFiles))
	}
	r.Ours.Seconds = time.Since(began).Seconds()
	if python == "" {
		return nil
	}
	return r.runPeers(ctx, python, d, foldFiles)
}

func (r *Race) runPeers(ctx context.Context, python string, d *data.Dataset, foldFiles []string) (err error) {
	folder, err := os.MkdirTemp("", "lvqgpu-peers-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	if err := errors.Join(writeSamples(folder, d), writeFolds(folder, d, foldFiles)); err != nil {
		return err
	}
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, python, "-c", peersScript, folder)
	command.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	command.Stderr = &complaints
	answer, err := command.Output()
	if err != nil {
		return fmt.Errorf("the peers, on %s: %w: %s", r.Name, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return json.Unmarshal(answer, r)
}

// writeFolds writes each sample's group, and for each split which samples it tests.
func writeFolds(folder string, d *data.Dataset, foldFiles []string) error {
	_, classOf := d.Classes()
	samples, err := split.New(classOf, nil)
	if err != nil {
		return err
	}
	var splits []split.Split
	for _, file := range foldFiles {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		given, err := samples.Given(bytes.NewReader(text))
		if err != nil {
			return err
		}
		splits = append(splits, given...)
	}
	groups, firstRow := make([]int64, len(classOf)), map[string]int64{}
	for row := range groups {
		groups[row] = int64(row)
		if d.Groups == nil || d.Groups[row] == "" {
			continue
		}
		if _, seen := firstRow[d.Groups[row]]; !seen {
			firstRow[d.Groups[row]] = int64(row)
		}
		groups[row] = firstRow[d.Groups[row]]
	}
	return errors.Join(
		writeArray(folder, "groups", 1, func(int) []int64 { return groups }),
		writeArray(folder, "tested", len(splits), func(i int) []int64 {
			tested := make([]int64, len(classOf))
			for _, row := range splits[i].Test {
				tested[row] = 1
			}
			return tested
		}))
}

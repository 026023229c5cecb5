package output

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Kind is a kind of file that lvqgpu writes.
type Kind struct {
	// Name completes "it is not", as "a model" does.
	Name string
	// Is tells such a file by what it holds, never by its name.
	Is func(path string) bool
}

// Guard says what an output may replace: an empty file, or one of the output's own kind.
type Guard struct {
	// Inputs are never replaced, under any of their names.
	Inputs []string
	// Force allows a file of another kind.
	Force bool
}

// Check refuses a path that a file of the kind can't or mustn't be written to.
func (g Guard) Check(path string, kind Kind) error {
	target, err := existing(path)
	if target == nil {
		return err
	}
	for _, input := range g.Inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("won't write %s: it is the input %s", path, input)
		}
	}
	if g.Force || target.Size() == 0 || kind.Is(path) {
		return nil
	}
	return usage.Errorf("won't replace %s: it is not %s; choose another name, or replace it with {force}",
		path, kind.Name)
}

// Write is Check, and then the package's Write.
func (g Guard) Write(path string, kind Kind, write func(io.Writer) error) error {
	if err := g.Check(path, kind); err != nil {
		return err
	}
	return Write(path, write)
}

// existing gives the file at a path, or nil if there is none. It refuses a path that can't be a file.
func existing(path string) (fs.FileInfo, error) {
	target, err := os.Stat(path)
	switch {
	case err == nil && target.Mode().IsRegular():
		return target, nil
	case err == nil:
		return nil, fmt.Errorf("can't write %s: it is not a regular file", path)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	if linked, err := os.Readlink(path); err == nil {
		return nil, fmt.Errorf("can't write %s: it is a link to %s, which is missing", path, linked)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("can't write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil, nil
}

// Same is the kind of the one file that write produces, for an output that can't be told from a user's data.
func Same(name string, write func(io.Writer) error) Kind {
	return Kind{Name: name, Is: func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer func() { _ = file.Close() }()
		if write(comparer{file}) != nil {
			return false
		}
		_, err = file.Read(make([]byte, 1))
		return errors.Is(err, io.EOF)
	}}
}

// comparer fails at the first write that differs from what it reads.
type comparer struct{ io.Reader }

func (c comparer) Write(written []byte) (int, error) {
	found := make([]byte, len(written))
	if _, err := io.ReadFull(c.Reader, found); err != nil || !bytes.Equal(found, written) {
		return 0, errors.New("the file differs")
	}
	return len(written), nil
}

// Start gives a file's first bytes, as many as there are and can be read.
func Start(path string, most int64) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, most))
	return string(start)
}

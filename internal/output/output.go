// Package output writes files so that nothing is lost: whole or not at all, and never over an input.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Check refuses, before any work is done, a path that is one of the inputs or can't be a file.
func Check(path string, inputs ...string) error {
	target, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("can't write %s: there is no folder %s", path, filepath.Dir(path))
		}
		return nil
	} else if err != nil {
		return err
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("can't write %s: it is not a regular file", path)
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("won't write %s: it is the input %s", path, input)
		}
	}
	return nil
}

// Write makes the file from what write produces. If anything fails, an earlier file stays as it was.
func Write(path string, write func(io.Writer) error) error {
	if err := Check(path); err != nil {
		return err
	}
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	mode := fs.FileMode(0o666)
	if earlier, err := os.Stat(path); err == nil {
		mode = earlier.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), "."+rand.Text()[:8]+".tmp")
	err := writeDraft(draft, mode, write)
	if err == nil {
		err = atomic.ReplaceFile(draft, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(draft)
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == draft {
		err = cause.Err
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func writeDraft(draft string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// IsDraft reports whether a file's name is that of what Write leaves behind if it is killed.
func IsDraft(name string) bool {
	ok, _ := filepath.Match(".????????.tmp", name)
	return ok
}

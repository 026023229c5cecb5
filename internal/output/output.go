// Package output writes files so that nothing is lost: whole or not at all, and never over a user's data.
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

// Write makes the file from what write produces. If anything fails, an earlier file stays as it was.
func Write(path string, write func(io.Writer) error) error {
	if _, err := existing(path); err != nil {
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
	defer drafts.forget(draft)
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
	file, err := drafts.create(draft, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}

package dir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/lvqgpu/lvqgpu/internal/output"
)

// Content names a file of a folder that IsContent, or gives "" if the folder is empty or missing.
func Content(path string) (string, error) {
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("expected a folder for the study: %w", err)
	}
	for _, e := range entries {
		if IsContent(e.Name()) {
			return e.Name(), nil
		}
	}
	return "", nil
}

// OwnFile is a file that a study writes.
type OwnFile struct {
	Name string
	Kind output.Kind
}

// Starting gives a file that is told by a regular expression for its start.
func Starting(name, pattern string) OwnFile {
	return OwnFile{name, output.Kind{Name: "a study's " + name, Is: func(path string) bool {
		return regexp.MustCompile("^" + pattern).MatchString(output.Start(path, 1024))
	}}}
}

// CheckOwn refuses a folder in which one of the files is of another kind.
func CheckOwn(path string, guard output.Guard, files []OwnFile) error {
	for _, file := range files {
		if err := guard.Check(filepath.Join(path, file.Name), file.Kind); err != nil {
			return err
		}
	}
	return nil
}

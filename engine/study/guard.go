package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/dir"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// checkOwn refuses, before anything is put in it, a folder where the study would replace a user's file.
// Unless the guard is forced, it must be new, empty or a study's.
func checkOwn(path string, guard output.Guard) error {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("expected a folder for the study: %w", err)
	}
	content := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return dir.IsContent(e.Name()) })
	if content < 0 {
		return nil
	}
	switch _, err := readManifest(path); {
	case !errors.Is(err, errNoStudy) && err != nil:
		return err
	case err != nil && !guard.Force:
		return usage.Errorf("won't write into %s: it has files, such as %s, and is no study's folder; "+
			"name a new or empty one, or write there with {force}", path, entries[content].Name())
	}
	for _, file := range ownFiles() {
		if err := guard.Check(filepath.Join(path, file.name), file.kind); err != nil {
			return err
		}
	}
	return nil
}

// ownFile is a file that a study writes.
type ownFile struct {
	name string
	kind output.Kind
}

func ownFiles() []ownFile {
	files := []ownFile{
		{ModelFile, output.Kind{Name: "a model", Is: engine.IsModel}},
		starting(manifestFile, `\{`), // readManifest has looked at the rest
		starting(resultsFile, `\{\s*"version":`),
		starting(invocationFile, `\{\s*"command":`),
	}
	for _, t := range tables {
		files = append(files, starting(t.name, t.start))
	}
	return files
}

// starting gives a file that is told by a regular expression for its start.
func starting(name, pattern string) ownFile {
	return ownFile{name, output.Kind{Name: "a study's " + name, Is: func(path string) bool {
		return regexp.MustCompile("^" + pattern).MatchString(output.Start(path, 1024))
	}}}
}

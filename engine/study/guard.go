package study

import (
	"errors"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/engine/study/internal/dir"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// checkOwn refuses, before anything is put in it, a folder where the study would replace a user's file.
// Unless the guard is forced, it must be new, empty or a study's.
func checkOwn(path string, guard output.Guard) error {
	content, err := dir.Content(path)
	if content == "" {
		return err
	}
	switch _, err := readManifest(path); {
	case !errors.Is(err, ErrNoStudy) && err != nil:
		return err
	case err != nil && !guard.Force:
		return usage.Errorf("won't write into %s: it has files, such as %s, and is no study's folder; "+
			"name a new or empty one, or write there with {force}", path, content)
	}
	return dir.CheckOwn(path, guard, ownFiles())
}

func ownFiles() []dir.OwnFile {
	files := []dir.OwnFile{
		{Name: ModelFile, Kind: output.Kind{Name: "a model", Is: engine.IsModel}},
		dir.Starting(manifestFile, `\{`), // readManifest has looked at the rest
		dir.Starting(resultsFile, `\{\s*"version":`),
		dir.Starting(invocationFile, `\{\s*"command":`),
	}
	for _, t := range tables {
		files = append(files, dir.Starting(t.name, t.start))
	}
	return files
}

package study

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/study/internal/dir"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// shardFile is locked by its shard, and stays to tell a merge how the study was cut.
const shardFile = "shard-%d-of-%d"

// folder is a study's folder.
type folder struct {
	*manifest
	dir.Dir
	// studyID is the manifest's id.
	studyID string
}

func newFolder(path string, m *manifest) *folder {
	return &folder{manifest: m, Dir: dir.Dir{Name: path}, studyID: m.id()}
}

// openFolder takes a folder for a study, or for one of its shards. It must be closed.
func openFolder(path string, m *manifest, shard Shard, guard output.Guard) (*folder, error) {
	if err := checkOwn(path, guard); err != nil {
		return nil, err
	}
	f := newFolder(path, m)
	return f, f.Open(shard.isSet(), func() error { return f.setUp(shard) })
}

func (f *folder) setUp(shard Shard) error {
	if err := f.settleManifest(shard); err != nil {
		return err
	}
	if err := os.MkdirAll(f.Path(journalFolder), 0o777); err != nil {
		return err
	}
	if shard.isSet() {
		name := filepath.Join(journalFolder, fmt.Sprintf(shardFile, shard.Index, shard.Count))
		return f.Claim(name, "another process of shard "+shard.String())
	}
	f.RemoveDrafts()
	f.RemoveDrafts(journalFolder)
	return nil
}

// settleManifest adopts the manifest that the folder has for the same study, or else writes its own.
func (f *folder) settleManifest(shard Shard) error {
	found, err := readManifest(f.Name)
	if errors.Is(err, ErrNoStudy) {
		return writeJSON(f.Path(manifestFile), f.manifest)
	} else if err != nil {
		return err
	}
	differences, differs := found.differences(f.manifest)
	switch {
	case !differs:
		f.manifest = found
		return nil
	case !shard.isSet() && !f.begun():
		// A study that stopped before any result, on a wrong setting perhaps, has nothing to lose.
		return writeJSON(f.Path(manifestFile), f.manifest)
	}
	return usage.Errorf("%s holds another study; name a new folder. It differs in%v", f.Name, differences)
}

// begun reports whether the folder has any results.
func (f *folder) begun() bool {
	isUnit := func(name string) bool { return strings.HasSuffix(name, unitSuffix) }
	isResult := func(name string) bool { return name == resultsFile || name == ModelFile }
	return slices.ContainsFunc(f.List(journalFolder), isUnit) || slices.ContainsFunc(f.List(), isResult)
}

// writeResults writes last the file that marks a study as finished.
func (f *folder) writeResults(r *Result, t *tally) error {
	if err := writeTables(f.Name, r, t); err != nil {
		return err
	}
	if err := writeJSON(f.Path(invocationFile), r.Invocation); err != nil {
		return err
	}
	return writeJSON(f.Path(resultsFile), struct {
		Design
		Findings
	}{r.Design, r.Findings})
}

package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/lvqgpu/lvqgpu/internal/output"
)

const (
	// lockFile is locked by a whole study or a merge alone, and by any number of shards together.
	lockFile = ".lvqgpu-lock"
	// setupFile is locked while a process looks at the manifest, and perhaps writes it.
	setupFile = ".lvqgpu-setup"
	// shardFile is locked by its shard, and stays to tell a merge how the study was cut.
	shardFile = "shard-%d-of-%d"
	// draftFile matches what output.Write leaves if it is killed.
	draftFile = ".????????.tmp"
)

// folder is a study's folder, as a journal.
type folder struct {
	*manifest
	dir   string
	study string
	locks []*flock.Flock
}

func (f *folder) path(names ...string) string {
	return filepath.Join(f.dir, filepath.Join(names...))
}

func isDraft(name string) bool {
	ok, _ := filepath.Match(draftFile, name)
	return ok
}

// checkOwn refuses a folder that is neither new, empty nor a study's, before anything is put in it.
func checkOwn(dir string, inputs []string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("expected a folder for the study: %w", err)
	}
	foreign := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile && e.Name() != setupFile && !isDraft(e.Name()) })
	if foreign < 0 {
		return nil
	}
	if _, err := readManifest(dir); errors.Is(err, errNoStudy) {
		return fmt.Errorf("won't write into %s: it has files, such as %s, and is no study's folder; name a new or empty one", dir, entries[foreign].Name())
	} else if err != nil {
		return err
	}
	names := []string{manifestFile, resultsFile, invocationFile, ModelFile, ReportFile}
	for _, t := range tables {
		names = append(names, t.name)
	}
	for _, name := range names {
		if err := output.Check(filepath.Join(dir, name), inputs...); err != nil {
			return err
		}
	}
	return nil
}

// openFolder takes a folder for a study, or for one of its shards. It must be closed.
func openFolder(dir string, m *manifest, shard Shard, inputs []string) (*folder, error) {
	if err := checkOwn(dir, inputs); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &folder{manifest: m, dir: dir, study: m.id()}
	setup := newLock(f.path(setupFile))
	if err := setup.Lock(); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	if err := errors.Join(f.setUp(shard), setup.Close()); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func newLock(path string) *flock.Flock {
	// Network file systems lock only what is open for writing.
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

func (f *folder) lock(name string, try func(*flock.Flock) (bool, error), holder string) error {
	l := newLock(f.path(name))
	ok, err := try(l)
	if err != nil {
		return fmt.Errorf("locking %s: %w", f.dir, err)
	} else if !ok {
		return fmt.Errorf("%s is in use by %s", f.dir, holder)
	}
	f.locks = append(f.locks, l)
	return nil
}

func (f *folder) setUp(shard Shard) error {
	whole, try := shard == Shard{}, (*flock.Flock).TryRLock
	if whole {
		try = (*flock.Flock).TryLock
	}
	if err := f.lock(lockFile, try, "another lvqgpu process"); err != nil {
		return err
	}
	found, err := readManifest(f.dir)
	if err != nil && !errors.Is(err, errNoStudy) {
		return err
	}
	var differences []string
	if found != nil {
		differences = found.differences(f.manifest)
	}
	switch {
	case found != nil && differences == nil:
		f.manifest = found
	// A study that stopped before any result, on a wrong flag perhaps, has nothing to lose.
	case found == nil || whole && !f.begun():
		if err := writeJSON(f.dir, manifestFile, f.manifest); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s holds another study; name a new folder. It differs in\n  %s", f.dir, strings.Join(differences, "\n  "))
	}
	if err := os.MkdirAll(f.path(journalFolder), 0o777); err != nil {
		return err
	}
	if !whole {
		name := filepath.Join(journalFolder, fmt.Sprintf(shardFile, shard.Index, shard.Count))
		return f.lock(name, (*flock.Flock).TryLock, "another process of shard "+shard.String())
	}
	for _, dir := range []string{f.dir, f.path(journalFolder)} {
		for _, name := range list(dir) {
			if isDraft(name) {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}
	return nil
}

// list gives the names in a folder, which may be missing.
func list(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// begun reports whether the folder has any results.
func (f *folder) begun() bool {
	return slices.ContainsFunc(list(f.path(journalFolder)), func(name string) bool { return strings.HasSuffix(name, unitSuffix) }) ||
		slices.ContainsFunc(list(f.dir), func(name string) bool { return name == resultsFile || name == ModelFile })
}

func (f *folder) close() (err error) {
	for _, l := range f.locks {
		err = errors.Join(err, l.Close())
	}
	return err
}

// writeResults writes last the file that marks a study as finished.
func (f *folder) writeResults(r *Result, t *tally) error {
	if err := writeTables(f.dir, r, t); err != nil {
		return err
	}
	if err := writeJSON(f.dir, invocationFile, r.Invocation); err != nil {
		return err
	}
	return writeJSON(f.dir, resultsFile, struct {
		Design
		Findings
	}{r.Design, r.Findings})
}

// Package dir shares a study's folder among processes, by locks that end with the process that holds them.
package dir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/lvqgpu/lvqgpu/internal/output"
)

const (
	// lockFile is locked by a whole study or a merge alone, and by any number of shards together.
	lockFile = ".lvqgpu-lock"
	// setupFile is locked while a process looks at what the folder holds, and perhaps begins it.
	setupFile = ".lvqgpu-setup"
)

// Dir is a folder, with the locks that this process holds in it.
type Dir struct {
	Name  string
	locks []*flock.Flock
}

// Path gives the path of a file in the folder.
func (d *Dir) Path(names ...string) string { return filepath.Join(d.Name, filepath.Join(names...)) }

// List gives the names in the folder or in a subfolder, which may be missing.
func (d *Dir) List(subfolder ...string) (names []string) {
	entries, _ := os.ReadDir(d.Path(subfolder...))
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// IsContent reports whether a file is more than a lock or an abandoned draft.
func IsContent(name string) bool {
	return name != lockFile && name != setupFile && !output.IsDraft(name)
}

// Open makes the folder if need be, and locks it: alone, or shared with others who share. It then calls setUp,
// which no two processes are in at once. Unless it fails, Close must follow.
func (d *Dir) Open(shared bool, setUp func() error) error {
	if err := os.MkdirAll(d.Name, 0o777); err != nil {
		return err
	}
	setup := newLock(d.Path(setupFile))
	if err := setup.Lock(); err != nil {
		return fmt.Errorf("locking %s: %w", d.Name, err)
	}
	try := (*flock.Flock).TryLock
	if shared {
		try = (*flock.Flock).TryRLock
	}
	err := d.lock(lockFile, try, "another lvqgpu process")
	if err == nil {
		err = setUp()
	}
	if err := errors.Join(err, setup.Close()); err != nil {
		return errors.Join(err, d.Close())
	}
	return nil
}

// Claim locks a file of the folder until Close. If it is taken, the error says that holder has it.
func (d *Dir) Claim(name, holder string) error { return d.lock(name, (*flock.Flock).TryLock, holder) }

func newLock(path string) *flock.Flock {
	// Network file systems lock only what is open for writing.
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

func (d *Dir) lock(name string, try func(*flock.Flock) (bool, error), holder string) error {
	l := newLock(d.Path(name))
	ok, err := try(l)
	if err != nil {
		return fmt.Errorf("locking %s: %w", d.Name, err)
	}
	if !ok {
		return fmt.Errorf("%s is in use by %s", d.Name, holder)
	}
	d.locks = append(d.locks, l)
	return nil
}

// RemoveDrafts removes what killed processes left in the folder or in a subfolder. The folder must not be shared.
func (d *Dir) RemoveDrafts(subfolder ...string) {
	for _, name := range d.List(subfolder...) {
		if output.IsDraft(name) {
			_ = os.Remove(filepath.Join(d.Path(subfolder...), name))
		}
	}
}

// Close gives up the locks.
func (d *Dir) Close() (err error) {
	for _, l := range d.locks {
		err = errors.Join(err, l.Close())
	}
	return err
}

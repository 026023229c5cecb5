package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// draftSet is the files that are being written, each under a name of its own until it is whole.
type draftSet struct {
	mu        sync.Mutex
	open      map[string]*os.File
	abandoned bool
}

var drafts = draftSet{open: map[string]*os.File{}}

func (d *draftSet) create(name string, mode fs.FileMode) (*os.File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.abandoned {
		return nil, errors.New("the process is ending")
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		d.open[name] = file
	}
	return file, err
}

func (d *draftSet) forget(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.open, name)
}

// Abandon removes what has been written of unfinished files, and fails every later Write. It is for a
// process that ends without waiting for its work.
func Abandon() {
	drafts.mu.Lock()
	defer drafts.mu.Unlock()
	drafts.abandoned = true
	for name, file := range drafts.open {
		_ = file.Close() // Windows removes no open file
		_ = os.Remove(name)
	}
}

// IsDraft reports whether a file's name is that of what Write leaves behind if it is killed.
func IsDraft(name string) bool {
	ok, _ := filepath.Match(".????????.tmp", name)
	return ok
}

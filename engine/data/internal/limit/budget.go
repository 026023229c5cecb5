package limit

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/lvqgpu/lvqgpu/internal/memory"
)

// Budget counts the memory that a source takes, and refuses more than there is before it is allocated.
// The zero value is ready for use, by several goroutines too.
type Budget struct {
	mutex        sync.Mutex
	taken, total int64
}

// What things take in memory, with the spare room and the garbage of slices that grow.
const (
	// CellBytes is for a cell that is held as text, without its characters.
	CellBytes = 64
	// RowBytes is for a row of a table, without its values.
	RowBytes = 160
	// NumberBytes is for a float64 in a slice that grows.
	NumberBytes = 24
)

// Take reserves memory for so many things of a size.
func (b *Budget) Take(count, size int) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.taken += int64(min(float64(count)*float64(size), 1<<50))
	if b.taken <= freeUnpacked {
		return nil
	}
	if b.total == 0 {
		// The heap grows to twice what is in use, and never gives address space back.
		b.total = min(memory.Budget(0), memory.Headroom()/2)
	}
	if b.taken > b.total {
		return fmt.Errorf("it needs more memory than the %s that reading may take here", memory.Format(b.total))
	}
	return nil
}

// Afford reports as an error if so many things of a size don't fit into the memory.
func Afford(count, size int) error { return new(Budget).Take(count, size) }

// Holder is for a reader all of whose bytes are held at once. It fails once they don't fit into the memory.
type Holder struct {
	io.Reader
	held Budget
}

func (h *Holder) Read(p []byte) (int, error) {
	const withGrowth = 4
	n, err := h.Reader.Read(p)
	return n, cmp.Or(h.held.Take(n, withGrowth), err)
}

// Release says that what was read so far is no longer held.
func (h *Holder) Release() { h.held.taken = 0 }

// Package frugal reads data in little memory. It tunes the garbage collector for that, which is the command's to do,
// and never the library's.
package frugal

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/lvqgpu/lvqgpu/engine/data"
)

// Read is data.Read. Each file of a folder leaves garbage, which the collector would let grow as large as the
// table. Numbers hold no pointers, so collecting often costs little.
func Read(source string, o data.Options) (*data.Dataset, error) {
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		const percent = 10
		// The collector counts this as live, and so rests while the heap is small. Its pages are never touched.
		ballast := make([]byte, 64<<20)
		defer runtime.KeepAlive(ballast)
		defer debug.SetGCPercent(debug.SetGCPercent(percent))
	}
	return data.Read(source, o)
}

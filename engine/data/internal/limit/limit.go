// Package limit makes a damaged or hostile file fail early. The limits lie above what users bring.
package limit

import "fmt"

// The most that a source may hold.
const (
	LineBytes = 64 << 20
	Columns   = 2 << 20
	Values    = 1 << 32
	// HeldCells bounds a workbook's sheet or a list of labels, which are held as text.
	HeldCells = 100 << 20
	// TextBytes bounds one string in an array.
	TextBytes = 1 << 16
)

// Compressed data may unpack to mostUnpacked bytes, and beyond freeUnpacked at most mostRatio times.
const (
	mostUnpacked = 64 << 30
	freeUnpacked = 64 << 20
	mostRatio    = 500
)

// The errors of a source that exceeds a limit.
var (
	ErrLongLine    = fmt.Errorf("a line is longer than the limit of %d MiB, or a quote is never closed", LineBytes>>20)
	ErrManyColumns = fmt.Errorf("there are more columns than the limit of %d", Columns)
	ErrManyValues  = fmt.Errorf("there are more values than the limit of %d", int64(Values))
	ErrManyCells   = fmt.Errorf("there are more cells than the limit of %d", HeldCells)
	ErrUnpacked    = fmt.Errorf("it unpacks to more than the limit of %d GiB or %d times its size",
		mostUnpacked>>30, mostRatio)
)

// Guard turns the panic of another project's parser on a damaged file into an error.
func Guard(parse func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the file is damaged: %v", p)
		}
	}()
	return parse()
}

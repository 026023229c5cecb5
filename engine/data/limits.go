package data

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

// The limits lie above what users bring, and make a damaged or hostile file fail early.
const (
	maxLineBytes = 64 << 20
	maxColumns   = 2 << 20
	maxValues    = 1 << 32
	// maxHeldCells bounds a workbook's sheet or a list of labels, which are held as text.
	maxHeldCells = 100 << 20
	// Compressed data may unpack to maxUnpacked bytes, and beyond freeUnpacked at most maxRatio times.
	maxUnpacked  = 64 << 30
	freeUnpacked = 64 << 20
	maxRatio     = 500
)

var (
	errLongLine    = fmt.Errorf("a line is longer than the limit of %d MiB, or a quote is never closed", maxLineBytes>>20)
	errManyColumns = fmt.Errorf("there are more columns than the limit of %d", maxColumns)
	errManyValues  = fmt.Errorf("there are more values than the limit of %d", int64(maxValues))
	errManyCells   = fmt.Errorf("there are more cells than the limit of %d", maxHeldCells)
	errUnpacked    = fmt.Errorf("it unpacks to more than the limit of %d GiB or %d times its size", maxUnpacked>>30, maxRatio)
)

func unpacksTooFar(packed, unpacked uint64) bool {
	return unpacked > maxUnpacked || unpacked > freeUnpacked && unpacked/maxRatio > packed
}

type countingReader struct {
	io.Reader
	count uint64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += uint64(n)
	return n, err
}

// unpacker fails once a decompressor has given too much for what it took.
type unpacker struct{ packed, unpacked *countingReader }

func unpack[R io.Reader](r io.Reader, open func(io.Reader) (R, error)) (io.Reader, error) {
	packed := &countingReader{Reader: r}
	unpacked, err := open(packed)
	if err != nil {
		return nil, fmt.Errorf("the compressed data is damaged: %w", err)
	}
	return unpacker{packed, &countingReader{Reader: unpacked}}, nil
}

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.unpacked.Read(p)
	if unpacksTooFar(u.packed.count, u.unpacked.count) {
		return 0, errUnpacked
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the compressed data is cut short or damaged: %w", err)
	}
	return n, err
}

// checkArchive goes by the declared sizes, which archive/zip enforces while reading.
func checkArchive(archive *zip.Reader, size int64) error {
	var total uint64
	for _, f := range archive.File {
		total += min(f.UncompressedSize64, maxUnpacked+1)
		if unpacksTooFar(uint64(size), total) {
			return errUnpacked
		}
	}
	return nil
}

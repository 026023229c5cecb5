package limit

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

// UnpacksTooFar reports whether so many bytes must not grow to so many.
func UnpacksTooFar(packed, unpacked uint64) bool {
	return unpacked > mostUnpacked || unpacked > freeUnpacked && unpacked/mostRatio > packed
}

// Unpack opens a decompressor that fails once it has given too much for what it took.
func Unpack[R io.Reader](r io.Reader, open func(io.Reader) (R, error)) (io.Reader, error) {
	packed := &countingReader{Reader: r}
	unpacked, err := open(packed)
	if err != nil {
		return nil, fmt.Errorf("the compressed data is damaged: %w", err)
	}
	return unpacker{packed, &countingReader{Reader: unpacked}}, nil
}

// CheckArchive goes by the declared sizes, which archive/zip enforces while reading.
func CheckArchive(archive *zip.Reader, size int64) error {
	var total uint64
	for _, f := range archive.File {
		total += min(f.UncompressedSize64, mostUnpacked+1)
		if UnpacksTooFar(uint64(size), total) {
			return ErrUnpacked
		}
	}
	return nil
}

type unpacker struct{ packed, unpacked *countingReader }

func (u unpacker) Read(p []byte) (int, error) {
	n, err := u.unpacked.Read(p)
	if UnpacksTooFar(u.packed.count, u.unpacked.count) {
		return 0, ErrUnpacked
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the compressed data is cut short or damaged: %w", err)
	}
	return n, err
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

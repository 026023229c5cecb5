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
	return &unpacker{packed: packed, unpacked: &countingReader{Reader: unpacked}}, nil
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

// aheadBytes are unpacked ahead at a time.
const aheadBytes = 256 << 10

type unpacker struct {
	packed, unpacked *countingReader
	// held was unpacked ahead, and err follows it.
	held [][]byte
	err  error
}

// Read holds back what grows faster than is allowed for long, until it is known whether that ends in time.
// Parsed, it could take thirty times the memory before it is refused.
func (u *unpacker) Read(p []byte) (int, error) {
	if len(u.held) == 0 {
		u.readAhead()
	}
	if len(u.held) == 0 && u.err == nil {
		return u.read(p)
	}
	if len(u.held) == 0 {
		return 0, u.err
	}
	n := copy(p, u.held[0])
	u.held[0] = u.held[0][n:]
	if len(u.held[0]) == 0 {
		u.held[0] = nil
		u.held = u.held[1:]
	}
	return n, nil
}

func (u *unpacker) growsTooFast() bool {
	return u.unpacked.count > aheadBytes && u.unpacked.count/mostRatio > u.packed.count
}

func (u *unpacker) readAhead() {
	for u.err == nil && u.growsTooFast() {
		block := make([]byte, 0, aheadBytes)
		for u.err == nil && len(block) < aheadBytes {
			var n int
			n, u.err = u.read(block[len(block):aheadBytes])
			block = block[:len(block)+n]
		}
		u.held = append(u.held, block)
	}
	if errors.Is(u.err, ErrUnpacked) {
		u.held = nil
	}
}

func (u *unpacker) read(p []byte) (int, error) {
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

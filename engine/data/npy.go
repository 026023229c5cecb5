package data

import (
	"archive/zip"
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// maxTextBytes bounds an element of an array of strings.
const maxTextBytes = 1 << 16

// readNPY reads an array. npyio parses the header. The values are decoded here, because its reader
// allocates whatever size is declared and takes a file that is cut short for zeros.
func (a *array) readNPY(in io.Reader) error {
	r := bufio.NewReader(in)
	if start, _ := r.Peek(12); len(start) == 12 && start[6] > 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<16 {
		return errors.New("the array's header is longer than 64 KiB")
	}
	var header npy.Header
	err := guard(func() error {
		parsed, err := npy.NewReader(r)
		if err == nil {
			header = parsed.Header
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := a.setShape(header.Descr.Shape); err != nil || a.unread != "" {
		return err
	}
	a.flipped = header.Descr.Fortran
	dtype := strings.Trim(header.Descr.Type, `'"`) + "  "
	e := element{kind: dtype[1], order: binary.LittleEndian}
	e.size, _ = strconv.Atoi(trim(dtype[2:]))
	if dtype[0] == '>' {
		e.order = binary.BigEndian
	}
	if e.kind == 'b' {
		e.kind = 'u'
	}
	switch {
	case e.valid():
		return a.readNumbers(r, e)
	case (e.kind == 'U' || e.kind == 'S') && e.size > 0 && e.size <= maxTextBytes/4 && min(a.rows, a.cols) == 1:
		return a.readStrings(r, e)
	case e.kind == 'O':
		a.unread = "pickled objects; save it with .astype(str) or .astype(float)"
	default:
		a.unread = "of type " + phrase.Printable(trim(dtype))
	}
	return nil
}

// readStrings reads a vector of padded strings: bytes, or code points of four bytes.
func (a *array) readStrings(r io.Reader, e element) error {
	if a.rows*a.cols > maxHeldCells {
		return errManyCells
	}
	padded := make([]byte, e.size)
	if e.kind == 'U' {
		padded = make([]byte, 4*e.size)
	}
	for range a.rows * a.cols {
		if err := readFull(r, padded); err != nil {
			return err
		}
		text := string(padded)
		if e.kind == 'U' {
			runes := make([]rune, e.size)
			for k := range runes {
				runes[k] = rune(e.order.Uint32(padded[4*k:]))
			}
			text = string(runes)
		}
		a.texts = append(a.texts, strings.Clone(trim(text)))
	}
	return nil
}

func readNPZ(archive *zip.Reader, exact bool) ([]*array, error) {
	var all []*array
	for _, f := range archive.File {
		name, ok := strings.CutSuffix(f.Name, ".npy")
		if !ok {
			continue
		}
		a := &array{name: name, values: store{exact: exact}}
		member, err := f.Open()
		if err == nil {
			if err = a.readNPY(member); err == nil {
				_, err = io.Copy(io.Discard, member) // the checksum is tested at the end
			}
			err = errors.Join(err, member.Close())
		}
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", phrase.Quote(name), err)
		}
		all = append(all, a)
	}
	return all, nil
}

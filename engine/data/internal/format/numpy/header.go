package numpy

import (
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/array"
)

// header describes an array. In the file it is a Python dict, whose keys may come in any order and spacing.
type header struct {
	dtype     string
	byColumns bool
	shape     []int
}

var (
	typeEntry  = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[.*\]))`)
	orderEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)

	errHeader = errors.New("the array's header is damaged")
)

func readHeader(r io.Reader) (header, error) {
	const signature = "\x93NUMPY"
	start := make([]byte, len(signature)+2)
	if err := array.ReadFull(r, start); err != nil {
		return header{}, err
	}
	if !strings.HasPrefix(string(start), signature) {
		return header{}, errHeader
	}
	var length [4]byte
	stated := length[:]
	if version := start[len(signature)]; version < 2 {
		stated = length[:2]
	}
	if err := array.ReadFull(r, stated); err != nil {
		return header{}, err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > 1<<16 {
		return header{}, errors.New("the array's header is longer than 64 KiB")
	}
	dict := make([]byte, size)
	if err := array.ReadFull(r, dict); err != nil {
		return header{}, err
	}
	return parseHeader(string(dict))
}

func parseHeader(dict string) (header, error) {
	dtype, order := typeEntry.FindStringSubmatch(dict), orderEntry.FindStringSubmatch(dict)
	shape := shapeEntry.FindStringSubmatch(dict)
	if dtype == nil || order == nil || shape == nil {
		return header{}, errHeader
	}
	h := header{dtype: dtype[1] + dtype[2], byColumns: order[1] == "True"}
	for _, text := range strings.Fields(strings.ReplaceAll(shape[1], ",", " ")) {
		size, err := strconv.Atoi(strings.TrimSuffix(text, "L")) // Python 2 marked long integers
		if err != nil || size < 0 {
			return header{}, errHeader
		}
		h.shape = append(h.shape, size)
	}
	return h, nil
}

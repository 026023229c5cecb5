package data

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

const largeTable = 4 << 20

// Read reads a file, "-" or "example:NAME". So far it reads clean CSV with a header.
func Read(source string, o Options) (*Dataset, error) {
	if name, ok := strings.CutPrefix(source, "example:"); ok {
		return readExample(name, o)
	}
	if source == "-" {
		if o.Stdin == nil {
			o.Stdin = os.Stdin
		}
		return readFrom(o.Stdin, "standard input", o)
	}
	f, err := os.Open(source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	d, err := readFrom(f, source, o)
	if err == nil {
		d.Files = []string{source}
	}
	return d, err
}

// Stream reads as Read does, in chunks of rows.
func Stream(source string, o Options, each func(*Dataset) error) error {
	d, err := Read(source, o)
	if err != nil {
		return err
	}
	return each(d)
}

func readFrom(r io.Reader, name string, o Options) (*Dataset, error) {
	b := bufio.NewReader(r)
	r = b
	if magic, _ := b.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(b); err != nil {
			return nil, err
		}
	}
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s: no table: %v", name, err)
	}
	d := &Dataset{Source: name}
	x := make(Matrix[float64], len(rows)-1)
	for j, head := range rows[0] {
		var texts *[]string
		switch {
		case head == o.Label || o.Label == "" && head == "class":
			texts, d.LabelName = &d.Labels, head
		case head == "id":
			texts = &d.IDs
		case head == "group":
			texts = &d.Groups
		default:
			d.Features = append(d.Features, head)
			if v, ok := parseNumber(head, '.'); ok {
				d.Axis = append(d.Axis, v)
			}
		}
		for i, row := range rows[1:] {
			if texts != nil {
				*texts = append(*texts, row[j])
			} else if v, ok := parseNumber(row[j], '.'); ok {
				x[i] = append(x[i], v)
			} else {
				return nil, fmt.Errorf("%s: %s is not a number", d.Source, quote(row[j]))
			}
		}
	}
	d.X, d.Summary = x, fmt.Sprintf("%d × %d", len(x), len(d.Features))
	return d, nil
}

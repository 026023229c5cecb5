package study

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/lvqgpu/lvqgpu/engine"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
)

// Each unit is a file that is written whole or not at all, so no crash leaves anything to repair, and
// shards never write to the same file. gzip is there for its checksum too.
const unitSuffix = ".json.gz"

var errNotDone = errors.New("it is not done")

func (f *folder) unitPath(number int) string {
	return f.path(journalFolder, fmt.Sprintf("%06d%s", number, unitSuffix))
}

func (f *folder) put(units []*unit) error {
	const waitingForDisk = 8
	return parallel.Threads(waitingForDisk).Try(len(units), func(_, i int) error {
		u := units[i]
		u.Study = f.study
		return output.Write(f.unitPath(u.Number), func(w io.Writer) error {
			packer, err := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
			if err != nil {
				return err
			}
			return cmp.Or(json.NewEncoder(packer).Encode(u), packer.Close())
		})
	})
}

func (f *folder) get(number int) (*unit, error) {
	path := f.unitPath(number)
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, errNotDone)
	} else if err != nil {
		return nil, err
	}
	u, err := decodeUnit(stored)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w)", path, err)
	case u.Study != f.study || u.Number != number || !f.fits(u):
		return nil, fmt.Errorf("%s is not of this study", path)
	case u.Model != nil && u.Model.File != "":
		if model, err := os.ReadFile(f.path(ModelFile)); err != nil || hashOf(model) != u.Model.SHA256 {
			return nil, fmt.Errorf("%s is missing or has been changed", f.path(ModelFile))
		}
	}
	return u, nil
}

func decodeUnit(stored []byte) (*unit, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	u := &unit{}
	return u, json.Unmarshal(text, u)
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// saveModel gives the file's hash.
func (f *folder) saveModel(m *engine.Model) (string, error) {
	hash := sha256.New()
	err := output.Write(f.path(ModelFile), func(w io.Writer) error { return m.Write(io.MultiWriter(w, hash)) })
	return hex.EncodeToString(hash.Sum(nil)), err
}

package folder

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// list gives the files that should hold spectra, in the order of their names, and notes on the others.
func list(root string, extensions []string, o option.Options) (files []*file, notes []string, err error) {
	top, err := os.Stat(root)
	if err != nil {
		return nil, nil, err
	}
	w := &walker{root: root, extensions: extensions, ignore: o.Ignore}
	w.sheet, _ = os.Stat(o.LabelsFile)
	switch err := w.walk("", []os.FileInfo{top}); {
	case err != nil:
		return nil, nil, err
	case len(o.Ignore) > 0 && w.ignored == nil:
		return nil, nil, usage.Errorf("{ignore} %s matches no file or subfolder", phrase.List(o.Ignore))
	case w.files == nil:
		return nil, nil, errors.New("the folder has no spectra as two-column text or mzML")
	}
	if w.ignored != nil {
		notes = append(notes, o.Sprintf("left out %s ({ignore})", phrase.List(w.ignored)))
	}
	if w.others != nil {
		notes = append(notes, "left out "+phrase.List(w.others)+" (no spectra, by their names)")
	}
	return w.files, notes, nil
}

// walker sorts what lies below a folder.
type walker struct {
	root               string
	extensions, ignore []string
	// sheet is the file of labels, or nil.
	sheet os.FileInfo

	files           []*file
	ignored, others []string
}

// walk follows links, but not to a folder above.
func (w *walker) walk(dir string, above []os.FileInfo) error {
	const deepest = 8
	entries, err := os.ReadDir(filepath.Join(w.root, dir))
	for _, entry := range entries {
		if entry.Name()[0] == '.' || entry.Name() == "__MACOSX" {
			continue
		}
		name := path.Join(dir, entry.Name())
		info, err := os.Stat(filepath.Join(w.root, name))
		isIt := func(other os.FileInfo) bool { return os.SameFile(other, info) }
		switch {
		case w.ignores(name):
			w.ignored = append(w.ignored, phrase.Printable(name))
		case err != nil:
			return err
		case info.IsDir() && len(above) < deepest && !slices.ContainsFunc(above, isIt):
			if err := w.walk(name, append(above, info)); err != nil {
				return err
			}
		case w.sheet != nil && isIt(w.sheet):
		case info.Mode().IsRegular() && w.mayHoldSpectrum(entry.Name()):
			w.files = append(w.files, &file{name: name})
		default:
			w.others = append(w.others, phrase.Printable(name))
		}
	}
	return err
}

func (w *walker) ignores(name string) bool {
	return slices.ContainsFunc(w.ignore, func(pattern string) bool {
		whole, _ := path.Match(filepath.ToSlash(pattern), name)
		base, _ := path.Match(pattern, path.Base(name))
		return whole || base || pattern == name
	})
}

func (w *walker) mayHoldSpectrum(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	for _, start := range []string{"readme", "license", "licence", "~$"} {
		if strings.HasPrefix(name, start) {
			return false
		}
	}
	extension := strings.TrimPrefix(path.Ext(name), ".")
	return extension == "" || lexicon.IsOneOf(extension, w.extensions...)
}

package folder

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// list gives the files that should hold spectra, in the order of their names, and notes on the others.
func list(root string, formats format.Formats, o option.Options) (files []*file, notes []string, err error) {
	top, err := os.Stat(root)
	if err != nil {
		return nil, nil, err
	}
	w := &walker{root: root, extensions: formats.Extensions(), ignore: o.Ignore}
	w.sheet, _ = os.Stat(o.LabelsFile)
	switch err := w.walk("", []os.FileInfo{top}); {
	case err != nil:
		return nil, nil, err
	case len(o.Ignore) > 0 && w.ignored == nil:
		return nil, nil, usage.Errorf("{ignore} %s matches no file or subfolder", phrase.List(o.Ignore))
	case w.files == nil:
		return nil, nil, fmt.Errorf("the folder has no spectra as text, JCAMP-DX or mzML%s", w.whatElse(formats))
	}
	w.dropOriginals()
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
	// otherFiles are the others that can be opened.
	otherFiles []string
}

// whatElse names the format of one of the first files that were passed over, if it is known and not read.
func (w *walker) whatElse(formats format.Formats) string {
	for _, name := range seq.Head(w.otherFiles, 10) {
		err := format.Open(filepath.Join(w.root, name), func(f *format.File) error {
			_, err := formats.Identify(f)
			return err
		})
		if err != nil {
			return fmt.Sprintf("; %s: %v", phrase.Printable(name), err)
		}
	}
	return ""
}

// dropOriginals passes over a JCAMP-DX file whose export stands beside it, so that no spectrum counts twice.
func (w *walker) dropOriginals() {
	stem := func(f *file) string { return path.Join(path.Dir(f.name), spectrum.Stem(f.name)) }
	isOriginal := func(f *file) bool { return lexicon.IsOneOf(path.Ext(f.name), "jdx", "dx") }
	exported := map[string]bool{}
	for _, f := range w.files {
		exported[stem(f)] = exported[stem(f)] || !isOriginal(f)
	}
	w.files = slices.DeleteFunc(w.files, func(f *file) bool {
		isCopy := isOriginal(f) && exported[stem(f)]
		if isCopy {
			w.others = append(w.others, phrase.Printable(f.name))
		}
		return isCopy
	})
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
			if info.Mode().IsRegular() {
				w.otherFiles = append(w.otherFiles, name)
			}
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

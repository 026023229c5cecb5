package folder

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/flex"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/seq"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// list gives the files that should hold spectra, in the order of their names, and notes on the others.
func list(root string, formats format.Formats, o option.Options) (files []*file, notes []string, err error) {
	top, err := os.Stat(root)
	if err != nil {
		return nil, nil, err
	}
	w := &walker{root: root, formats: formats, ignore: o.Ignore}
	w.sheet, _ = os.Stat(o.LabelsFile)
	err = w.walk("", []os.FileInfo{top})
	w.dropStrays()
	switch {
	case err != nil:
		return nil, nil, err
	case len(o.Ignore) > 0 && w.ignored == nil:
		return nil, nil, usage.Errorf("{ignore} %s matches no file or subfolder", phrase.List(o.Ignore))
	case w.files == nil:
		return nil, nil, fmt.Errorf("the folder has no spectra, by the names of its files%s", w.whatElse())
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
	root    string
	formats format.Formats
	ignore  []string
	// sheet is the file of labels, or nil.
	sheet os.FileInfo

	files           []*file
	ignored, others []string
	// otherFiles are the others that can be opened.
	otherFiles []string
}

// whatElse names the format of one of the first files that were passed over, if it is known and not read.
func (w *walker) whatElse() string {
	for _, name := range seq.Head(w.otherFiles, 10) {
		err := format.Open(filepath.Join(w.root, name), func(f *format.File) error {
			_, err := w.formats.Identify(f)
			return err
		})
		if err != nil {
			return fmt.Sprintf("; %s: %v", phrase.Printable(name), err)
		}
	}
	return ""
}

// drop passes over some of the files.
func (w *walker) drop(isOther func(*file) bool) {
	w.files = slices.DeleteFunc(w.files, func(f *file) bool {
		if !isOther(f) {
			return false
		}
		w.others = append(w.others, phrase.Printable(f.name))
		return true
	})
}

// dropStrays passes over the files that only seem to be spectra: those with a number for an extension, unless
// the first few show that an instrument wrote them, and what Bruker's software keeps beside its spots.
func (w *walker) dropStrays() {
	var numbered []*file
	samples := map[string]bool{}
	for _, f := range w.files {
		if f.isNumbered() {
			numbered = append(numbered, f)
		}
		if f.isFlex() {
			samples[path.Dir(f.unit())], samples[f.unit()] = true, true
		}
	}
	areSpectra := slices.ContainsFunc(seq.Head(numbered, 10), w.isOfItsFormat)
	w.drop(func(f *file) bool {
		dir := path.Dir(f.name)
		describesSpots := samples[dir] && dir != "." || len(samples) > 0 && extension(f.name) == ""
		return f.isNumbered() && !areSpectra || !f.isFlex() && describesSpots
	})
}

// isOfItsFormat reports whether a file's content bears out its extension.
func (w *walker) isOfItsFormat(f *file) (is bool) {
	err := format.Open(filepath.Join(w.root, f.name), func(opened *format.File) error {
		is = w.formats[w.formats.ByExtension(extension(f.name))].Matches(opened)
		return nil
	})
	return is || err != nil // reading will tell the error
}

// dropOriginals passes over an instrument's file whose export stands beside it, so that no spectrum counts twice.
// Of two such formats, the later in their table is taken for the export.
func (w *walker) dropOriginals() {
	rank := func(f *file) int {
		if k := w.formats.ByExtension(extension(f.name)); k >= 0 && w.formats[k].Original {
			return k
		}
		return len(w.formats)
	}
	best := map[string]int{}
	for _, f := range w.files {
		best[f.stem()] = max(best[f.stem()], rank(f))
	}
	w.drop(func(f *file) bool { return rank(f) < max(best[f.stem()], best[f.name]) }) // a.0 may become a.0.dpt
}

// walk follows links, but not to a folder above.
func (w *walker) walk(dir string, above []os.FileInfo) error {
	const deepest = 11
	entries, err := os.ReadDir(filepath.Join(w.root, dir))
	// All that lies beside a Bruker spectrum, or below it, is a part of it.
	isFlex := func(e os.DirEntry) bool { return e.Name() == flex.FileName && !e.IsDir() }
	if k := slices.IndexFunc(entries, isFlex); k >= 0 {
		entries = entries[k : k+1]
	}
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
	name = strings.ToLower(name)
	for _, start := range []string{"readme", "license", "licence", "~$"} {
		if strings.HasPrefix(name, start) {
			return false
		}
	}
	return extension(name) == "" || w.formats.ByExtension(extension(name)) >= 0
}

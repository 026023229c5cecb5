package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lvqgpu/lvqgpu/internal/phrase"
)

// spectrumFile is a file of a folder, by its path from there with forward slashes.
type spectrumFile struct {
	name    string
	spectra []*spectrum
	notes   []string
	err     error
}

func (f *spectrumFile) folders() []string {
	parts := strings.Split(f.name, "/")
	return parts[:len(parts)-1]
}

// folder reads a spectrum from each file below root.
func (r *reading) folder(root string) error {
	t := &table{}
	files, err := r.listFolder(root, t)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		r.files = append(r.files, filepath.Join(root, f.name))
		group.Go(func() error {
			f.err = withFile(filepath.Join(root, f.name), func(file io.Reader) error { return f.read(file, r.o) })
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	nested := slices.ContainsFunc(files, func(f *spectrumFile) bool { return len(f.folders()) > 0 })
	var read []*spectrumFile
	for _, f := range files {
		switch {
		case f.err == nil:
			read = append(read, f)
		case nested && len(f.folders()) == 0:
			t.note("left out %s (no spectrum)", phrase.Printable(f.name))
		default:
			return fmt.Errorf("%s: %w; if it is no spectrum, leave it out with --ignore, or name a sample sheet with --labels", phrase.Printable(f.name), f.err)
		}
	}
	t.format = "a folder of " + phrase.Count(len(read), "file")
	labelAt, groupAt, err := r.levels(read, t)
	if err != nil {
		return err
	}
	var all []*spectrum
	for _, f := range read {
		for _, note := range f.notes {
			if !slices.Contains(t.notes, note) {
				t.notes = append(t.notes, note)
			}
		}
		all = append(all, f.describe(root, labelAt, groupAt)...)
	}
	return r.spectra(all, t)
}

// listFolder gives the files that should hold spectra, in the order of their names.
func (r *reading) listFolder(root string, t *table) ([]*spectrumFile, error) {
	const deepest = 8
	sheet, _ := os.Stat(r.o.LabelsFile)
	var files []*spectrumFile
	var others, ignored []string
	var walk func(dir string, above []os.FileInfo) error
	walk = func(dir string, above []os.FileInfo) error {
		entries, err := os.ReadDir(filepath.Join(root, dir))
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if entry.Name()[0] == '.' || entry.Name() == "__MACOSX" {
				continue
			}
			info, err := os.Stat(filepath.Join(root, name))
			switch {
			case r.o.ignoresFile(name):
				ignored = append(ignored, phrase.Printable(name))
			case err != nil:
				return err
			case info.IsDir() && len(above) < deepest && !slices.ContainsFunc(above, func(a os.FileInfo) bool { return os.SameFile(a, info) }):
				if err := walk(name, append(above, info)); err != nil {
					return err
				}
			case sheet != nil && os.SameFile(sheet, info):
			case info.Mode().IsRegular() && mayHoldSpectrum(entry.Name()):
				files = append(files, &spectrumFile{name: name})
			default:
				others = append(others, phrase.Printable(name))
			}
		}
		return err
	}
	top, err := os.Stat(root)
	if err == nil {
		err = walk("", []os.FileInfo{top})
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.o.Ignore) > 0 && ignored == nil:
		return nil, fmt.Errorf("--ignore %s matches no file or subfolder", phrase.List(r.o.Ignore))
	case files == nil:
		return nil, errors.New("the folder has no spectra as two-column text or mzML")
	}
	if ignored != nil {
		t.note("left out %s (--ignore)", phrase.List(ignored))
	}
	if others != nil {
		t.note("left out %s (no spectra, by their names)", phrase.List(others))
	}
	return files, nil
}

func (o Options) ignoresFile(name string) bool {
	return slices.ContainsFunc(o.Ignore, func(pattern string) bool {
		whole, _ := path.Match(filepath.ToSlash(pattern), name)
		base, _ := path.Match(pattern, path.Base(name))
		return whole || base || pattern == name
	})
}

func mayHoldSpectrum(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	for _, start := range []string{"readme", "license", "licence", "~$"} {
		if strings.HasPrefix(name, start) {
			return false
		}
	}
	extension := strings.TrimPrefix(path.Ext(name), ".")
	return extension == "" || among(" txt csv tsv tab dpt dat xy asc ascii prn mzml ", extension)
}

func (f *spectrumFile) read(file io.Reader, o Options) error {
	in, err := identify(file)
	if err != nil {
		return err
	}
	if in.format == formatMzML {
		f.spectra, f.notes, err = readMzML(in)
		return err
	}
	text, g, err := openText(in, o)
	if err != nil {
		return err
	}
	if !g.isSpectrum() {
		return errors.New("it isn't two columns of numbers")
	}
	s, err := g.spectrum(text.eachRecord, text.notation)
	f.spectra = []*spectrum{s}
	return err
}

// levels finds which level of subfolders, from 1, names the classes and which the groups. 0 is none.
func (r *reading) levels(files []*spectrumFile, t *table) (label, group int, err error) {
	depth := 0
	parents := map[string]string{} // of the second level
	tops, crossed := map[string]bool{}, false
	for _, f := range files {
		folders := f.folders()
		if len(folders) > 0 {
			tops[folders[0]] = true
		}
		if depth = max(depth, len(folders)); len(folders) > 1 {
			crossed = crossed || cmp.Or(parents[folders[1]], folders[0]) != folders[0]
			parents[folders[1]] = folders[0]
		}
	}
	if r.sheet != nil {
		return 0, 0, nil
	}
	for _, flag := range []struct {
		name, value string
		level       *int
	}{{"--label", r.o.Label, &label}, {"--group", r.o.Group, &group}} {
		if *flag.level, err = strconv.Atoi(cmp.Or(flag.value, "0")); err != nil || *flag.level < 0 || *flag.level > depth {
			return 0, 0, fmt.Errorf("%s %s: in a folder it is a level of subfolders, and there are %d; a sample sheet needs --labels", flag.name, phrase.Printable(flag.value), depth)
		}
	}
	single := depth > 1 && len(tops) == 1
	switch {
	case label > 0 || depth == 0:
	case (crossed || single) && r.o.Unlabelled:
		t.note("the classes may be the subfolders of level 1 or 2; choose with --label")
	case crossed || single:
		return 0, 0, errors.New("the classes may be the subfolders or the folders inside those; choose with --label 1 or --label 2")
	default:
		label = 1
	}
	if group == 0 && label > 0 && depth > label {
		group = label + 1
	}
	if label > 0 {
		t.note("labels from the subfolders of level %d", label)
	}
	if group > 0 {
		t.note("groups from those of level %d", group)
	}
	return label, group, nil
}

// describe names the spectra of a file. Those of one file are replicates.
func (f *spectrumFile) describe(root string, labelAt, groupAt int) []*spectrum {
	folders := f.folders()
	bare := path.Join(path.Dir(f.name), stem(f.name))
	for _, s := range f.spectra {
		s.place = filepath.Join(root, f.name)
		s.aliases = []string{f.name, bare, path.Join(filepath.Base(root), f.name), path.Base(f.name), stem(f.name)}
		if len(f.spectra) == 1 {
			s.id = f.name
		} else {
			s.place, s.id, s.group = s.place+", spectrum "+phrase.Quote(s.id), f.name+" "+s.id, f.name
		}
		if labelAt > 0 && labelAt <= len(folders) {
			s.label = folders[labelAt-1]
		}
		if groupAt > 0 && groupAt <= len(folders) {
			s.group = path.Join(folders[:groupAt]...)
		}
	}
	return f.spectra
}

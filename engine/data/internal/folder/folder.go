// Package folder reads a folder with a file per sample, whose subfolders are classes and groups.
package folder

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/limit"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
	"github.com/lvqgpu/lvqgpu/internal/parallel"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Folder is what was read from a folder.
type Folder struct {
	Spectra []*spectrum.Spectrum
	// Paths lists every file that was opened.
	Paths []string
	// Format and Notes go into the summary.
	Format string
	Notes  []string
}

// file is a file of a folder, by its path from there with forward slashes.
type file struct {
	name    string
	spectra []*spectrum.Spectrum
	notes   []string
	err     error
}

func (f *file) subfolders() []string {
	parts := strings.Split(f.name, "/")
	return parts[:len(parts)-1]
}

// Read reads the spectra of each file below root, on all cores.
func Read(root string, formats format.Formats, o option.Options) (*Folder, error) {
	files, notes, err := list(root, formats, o)
	if err != nil {
		return nil, err
	}
	folder := &Folder{Notes: notes}
	for _, f := range files {
		folder.Paths = append(folder.Paths, filepath.Join(root, f.name))
	}
	budget := &limit.Budget{}
	err = parallel.Threads(0).Try(len(files), func(_, k int) error {
		files[k].read(folder.Paths[k], formats, budget, o)
		return nil // only a panic stops the others
	})
	if err != nil {
		return nil, err
	}
	files, err = folder.dropUnread(files)
	if err != nil {
		return nil, err
	}
	folder.Format = "a folder of " + phrase.Count(len(files), "file")
	levels, err := folder.chooseLevels(files, o)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		for _, note := range f.notes {
			if !slices.Contains(folder.Notes, note) {
				folder.Notes = append(folder.Notes, note)
			}
		}
		f.describe(root, levels)
		folder.Spectra = append(folder.Spectra, f.spectra...)
	}
	return folder, nil
}

// read keeps a file's spectra or its error, which may yet be excused.
func (f *file) read(path string, formats format.Formats, budget *limit.Budget, o option.Options) {
	f.err = format.Open(path, func(opened *format.File) (err error) {
		opened.Budget = budget
		f.spectra, f.notes, err = formats.Spectra(opened, o)
		return err
	})
}

// dropUnread gives the files that were read. Only one that lies beside the subfolders may hold no spectrum.
func (folder *Folder) dropUnread(files []*file) ([]*file, error) {
	nested := slices.ContainsFunc(files, func(f *file) bool { return len(f.subfolders()) > 0 })
	var read []*file
	for _, f := range files {
		switch {
		case f.err == nil:
			read = append(read, f)
		case nested && len(f.subfolders()) == 0:
			folder.Notes = append(folder.Notes, "left out "+phrase.Printable(f.name)+" (no spectrum)")
		default:
			return nil, usage.Errorf("%s: %w; if it is no spectrum, leave it out with {ignore}, "+
				"or name a sample sheet with {labels}", phrase.Printable(f.name), f.err)
		}
	}
	return read, nil
}

// describe names the spectra of a file. Those of one file are replicates.
func (f *file) describe(root string, at levels) {
	subfolders, stem := f.subfolders(), spectrum.Stem(f.name)
	aliases := []string{
		f.name, path.Join(path.Dir(f.name), stem), path.Join(filepath.Base(root), f.name), path.Base(f.name), stem,
	}
	for _, s := range f.spectra {
		s.Place = filepath.Join(root, f.name)
		s.Aliases = aliases
		if len(f.spectra) == 1 {
			s.ID = f.name
		} else {
			s.Place += ", spectrum " + phrase.Quote(s.ID)
			s.ID = f.name + " " + s.ID
			s.Group = f.name
		}
		if at.label > 0 && at.label <= len(subfolders) {
			s.Label = subfolders[at.label-1]
		}
		if at.group > 0 && at.group <= len(subfolders) {
			s.Group = path.Join(subfolders[:at.group]...)
		}
	}
}

// Package folder reads a folder with a file per sample, whose subfolders are classes and groups.
package folder

import (
	"path"
	"path/filepath"
	"slices"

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
	// beside has the paths of the other files that were read with it.
	beside []string
	notes  []string
	err    error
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
	budget, packer := &limit.Budget{}, &spectrum.Packer{}
	if !o.Float64 {
		packer.Files = len(files)
	}
	err = parallel.Threads(0).Try(len(files), func(_, k int) error {
		f := files[k]
		f.err = format.Open(folder.Paths[k], func(opened *format.File) (err error) {
			opened.Budget, opened.Packer = budget, packer
			f.spectra, f.notes, err = formats.Spectra(opened, o)
			f.beside = opened.Beside
			return err
		})
		return nil // its error may yet be excused, so only a panic stops the others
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
		folder.Paths = append(folder.Paths, f.beside...)
		folder.Spectra = append(folder.Spectra, f.spectra...)
	}
	return folder, nil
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

// describe names the spectra of a file. Those of one file are replicates, and so are those of one spot.
func (f *file) describe(root string, at levels) {
	subfolders, aliases, specimen := f.subfolders(), f.aliases(filepath.Base(root)), f.specimen(filepath.Base(root))
	for _, s := range f.spectra {
		s.Place = filepath.Join(root, f.name)
		s.Aliases, s.Specimen = aliases, specimen
		if len(f.spectra) == 1 {
			s.ID = f.name
		} else {
			s.Place += ", spectrum " + phrase.Quote(s.ID)
			s.ID = f.name + " " + s.ID
			s.Group = f.name
		}
		if f.isFlex() {
			s.Group = f.unit()
		}
		if at.label > 0 && at.label <= len(subfolders) {
			s.Label = subfolders[at.label-1]
		}
		if at.group > 0 && at.group <= len(subfolders) {
			s.Group, s.Specimen = path.Join(subfolders[:at.group]...), ""
		}
	}
}

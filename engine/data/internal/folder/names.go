package folder

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/format"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/format/flex"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/spectrum"
)

// flexControl saves a spectrum as sample/0_A1/1/1SLin/fid, or as sample/0_A1_1SLin/fid. Below the folder of its
// spot stand the number of the measurement and its mode. Those are no levels of classes or groups.
var belowSpot = regexp.MustCompile(`(?i)((^|/)\d+)?(^|/|_)\dS?(Lin|Ref|Lift)[a-z]*$`)

func (f *file) isFlex() bool { return path.Base(f.name) == flex.FileName }

// unit is the path of what stands for the file among the subfolders: the folder of a spot, or the file itself.
func (f *file) unit() string {
	if !f.isFlex() {
		return f.name
	}
	return path.Clean(belowSpot.ReplaceAllString(path.Dir(f.name), ""))
}

func (f *file) subfolders() []string {
	parts := strings.Split(f.unit(), "/")
	return parts[:len(parts)-1]
}

// stem is the file's path without its extension.
func (f *file) stem() string { return path.Join(path.Dir(f.name), spectrum.Stem(f.name)) }

// extension is that of the content if the file is gzipped, as formats list it.
func extension(name string) string {
	found := strings.TrimPrefix(path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")), ".")
	if found != "" && strings.Trim(found, "0123456789") == "" {
		return format.Numbered
	}
	return found
}

func (f *file) isNumbered() bool { return extension(f.name) == format.Numbered }

// specimen is what the instrument's names say was measured: the sample of a spot, or the name before .0 and .1.
func (f *file) specimen(rootName string) string {
	switch {
	case f.isFlex():
		return cmp.Or(path.Join(f.subfolders()...), rootName)
	case f.isNumbered():
		return f.stem()
	}
	return ""
}

// aliases are what a sample sheet may call the file, the most exact first.
func (f *file) aliases(rootName string) []string {
	if !f.isFlex() {
		return []string{f.name, f.stem(), path.Join(rootName, f.name), path.Base(f.name), spectrum.Stem(f.name)}
	}
	var names []string
	spot := f.unit()
	for _, dir := range []string{f.name, path.Dir(f.name), spot, path.Dir(spot)} {
		names = append(names, dir, path.Join(rootName, dir))
	}
	sample, spotName := path.Base(path.Dir(spot)), path.Base(spot)
	names = append(names, path.Join(sample, spotName), sample, spotName, strings.TrimPrefix(spotName, "0_"))
	return slices.DeleteFunc(names, func(name string) bool { return name == "." })
}

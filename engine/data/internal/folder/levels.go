package folder

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/data/internal/lexicon"
	"github.com/lvqgpu/lvqgpu/engine/data/internal/option"
	"github.com/lvqgpu/lvqgpu/internal/phrase"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// levels says which level of subfolders, from 1, names the classes and which the groups. 0 is none.
type levels struct{ label, group int }

func (folder *Folder) chooseLevels(files []*file, o option.Options) (at levels, err error) {
	if o.LabelsFile != "" {
		return at, nil
	}
	depth, unclear := survey(files)
	at.label, err = givenLevel("label", o.Label, depth)
	if err != nil {
		return at, err
	}
	at.group, err = givenLevel("group", o.Group, depth)
	if err != nil {
		return at, err
	}
	switch {
	case at.label > 0 || depth == 0:
	case !unclear:
		at.label = 1
	case o.Unlabelled:
		note := o.Sprintf("the classes may be the subfolders of level 1 or 2; choose with {label}")
		folder.Notes = append(folder.Notes, note)
	default:
		return at, usage.Errorf("the classes may be the subfolders or the folders inside those; " +
			"choose with {label} 1 or {label} 2")
	}
	if at.group == 0 && at.label > 0 && depth > at.label {
		at.group = at.label + 1
	}
	if at.label > 0 {
		folder.Notes = append(folder.Notes, fmt.Sprintf("labels from the subfolders of level %d", at.label))
	}
	if at.group > 0 {
		folder.Notes = append(folder.Notes, fmt.Sprintf("groups from those of level %d", at.group))
	}
	return at, nil
}

// survey counts the levels of subfolders. It is unclear which has the classes if there is a single
// folder above the second, or if a name of the second recurs, as in train/ill and test/ill.
func survey(files []*file) (depth int, unclear bool) {
	firstLevel := map[string]bool{}
	parentOf := map[string]string{}
	for _, f := range files {
		subfolders := f.subfolders()
		depth = max(depth, len(subfolders))
		if len(subfolders) > 0 {
			firstLevel[subfolders[0]] = true
		}
		if len(subfolders) > 1 && !f.isNumberedSample() {
			parent, seen := parentOf[subfolders[1]]
			unclear = unclear || seen && parent != subfolders[0]
			parentOf[subfolders[1]] = subfolders[0]
		}
	}
	return depth, unclear || depth > 1 && len(firstLevel) == 1
}

func givenLevel(setting usage.Name, value string, depth int) (int, error) {
	level, err := strconv.Atoi(cmp.Or(value, "0"))
	if err != nil || level < 0 || level > depth {
		return 0, usage.Errorf("%s %s: in a folder it is a level of subfolders, and there are %d; "+
			"a sample sheet needs {labels}", setting, phrase.Printable(value), depth)
	}
	return level, nil
}

// isNumberedSample reports whether the second level is a Bruker sample with a name such as s1, which each class
// may have one of.
func (f *file) isNumberedSample() bool {
	subfolders := f.subfolders()
	return f.isFlex() && len(subfolders) == 2 && strings.ContainsAny(subfolders[1], "0123456789") &&
		!lexicon.IsOneOf(subfolders[0], "train", "training", "test", "testing", "val", "validation")
}

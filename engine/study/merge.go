package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/lvqgpu/lvqgpu/engine/study/internal/journal"
	"github.com/lvqgpu/lvqgpu/internal/output"
	"github.com/lvqgpu/lvqgpu/internal/usage"
)

// Merge gathers the shards in the sources into the folder dir, which may be one of them, and writes
// the results there. It needs no data, and trains nothing. If shards are missing, its error names them.
func Merge(ctx context.Context, dir string, sources ...string) (*Result, error) {
	return merge(ctx, dir, sources, output.Guard{})
}

// ForceMerge is Merge into a folder that may have other files, as under Spec.Force.
func ForceMerge(ctx context.Context, dir string, sources ...string) (*Result, error) {
	return merge(ctx, dir, sources, output.Guard{Force: true})
}

func merge(ctx context.Context, dir string, sources []string, guard output.Guard) (r *Result, err error) {
	if len(sources) == 0 {
		sources = []string{dir}
	}
	var folders []*folder
	for _, source := range sources {
		m, err := readManifest(source)
		if err != nil {
			return nil, err
		}
		folders = append(folders, newFolder(source, m))
		if differences, differs := m.differences(folders[0].manifest); differs {
			return nil, usage.Errorf("%s holds another study than %s (here). It differs in%v", source, sources[0], differences)
		}
	}
	target, err := openFolder(dir, folders[0].manifest, Shard{}, guard)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()

	var missing []int
	var damage error
	for number := range target.units() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		from, u, err := find(number, append([]*folder{target}, folders...))
		if u == nil {
			missing = append(missing, number)
			damage = cmp.Or(damage, err)
		} else if err := target.adopt(u, from); err != nil {
			return nil, err
		}
	}
	if missing != nil {
		return nil, errors.Join(incomplete(missing, folders), damage)
	}
	t, err := target.tally(ctx, target)
	if err != nil {
		return nil, err
	}
	r = t.result(true)
	return r, target.writeResults(r, t)
}

// find gives the first sound copy of a unit, or else what is wrong with the first damaged one.
func find(number int, folders []*folder) (from *folder, u *journal.Unit, damage error) {
	for _, f := range folders {
		u, err := f.get(number)
		if err == nil {
			return f, u, nil
		} else if !errors.Is(err, errNotDone) {
			damage = cmp.Or(damage, err)
		}
	}
	return nil, nil, damage
}

// adopt copies a unit from another folder.
func (f *folder) adopt(u *journal.Unit, from *folder) error {
	if from == f {
		return nil
	}
	if u.HasModelFile() {
		model, err := os.ReadFile(from.Path(ModelFile))
		if err != nil {
			return err
		}
		err = output.Write(f.Path(ModelFile), func(w io.Writer) error {
			_, err := w.Write(model)
			return err
		})
		if err != nil {
			return err
		}
	}
	return f.put([]*journal.Unit{u})
}

// incomplete names the shards that own the missing units, in a list that sbatch --array takes.
func incomplete(missing []int, folders []*folder) error {
	count := 0
	for _, f := range folders {
		for _, name := range f.List(journalFolder) {
			var s Shard
			if _, err := fmt.Sscanf(name, shardFile, &s.Index, &s.Count); err == nil && s.valid() {
				count = max(count, s.Count)
			}
		}
	}
	if count == 0 {
		return fmt.Errorf("%d of the study's %d parts are not done: run its command again", len(missing), folders[0].units())
	}
	indices := make([]int, len(missing))
	for i, unit := range missing {
		indices[i] = unit%count + 1
	}
	slices.Sort(indices)
	var names []string
	for _, index := range slices.Compact(indices) {
		names = append(names, strconv.Itoa(index))
	}
	return usage.Errorf("shards missing or unfinished, of %d: %s; "+
		"run the study with {shard} %s/%d and so on, then merge again", count, strings.Join(names, ","), names[0], count)
}

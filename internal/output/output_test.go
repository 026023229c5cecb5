package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteKeepsTheEarlierFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.lvq")
	write := func(text string, outcome error) error {
		return Write(path, func(w io.Writer) error {
			_, _ = io.WriteString(w, text)
			return outcome
		})
	}
	if write("first", nil) != nil || write("second", errors.New("disk full")) == nil {
		t.Fatal("the first write should work, and the second fail")
	}
	contents, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); string(contents) != "first" || len(left) != 1 {
		t.Errorf("left %q among %v", contents, left)
	}
}

func TestAnInputIsNoOutputUnderAnyName(t *testing.T) {
	dir := t.TempDir()
	input, link := filepath.Join(dir, "data.csv"), filepath.Join(dir, "link.csv")
	if err := errors.Join(os.WriteFile(input, nil, 0o600), os.Symlink(input, link)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{input, link, dir, filepath.Join(dir, "missing", "m.lvq")} {
		if Check(path, input) == nil {
			t.Errorf("%s was allowed", path)
		}
	}
	if err := Check(filepath.Join(dir, "new.lvq"), input); err != nil {
		t.Error(err)
	}
}

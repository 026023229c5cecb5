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

var greeting = Kind{"a greeting", func(path string) bool { return Start(path, 5) == "hello" }}

func TestOnlyAFileOfTheSameKindIsReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"input": "hello", "own": "hello there", "data": "1,2", "empty": ""} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(os.Symlink(name, "soft-"+name), os.Link(name, "hard-"+name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("gone", "dangling"); err != nil {
		t.Fatal(err)
	}
	type allowed struct{ plain, forced bool }
	cases := map[string]allowed{"new": {true, true}, ".": {}, "missing/new": {}, "dangling": {}}
	for _, link := range []string{"", "soft-", "hard-"} {
		cases[link+"input"] = allowed{}
		cases[link+"own"] = allowed{true, true}
		cases[link+"empty"] = allowed{true, true}
		cases[link+"data"] = allowed{forced: true}
	}
	for path, want := range cases {
		allows := func(force bool) bool { return Guard{[]string{"input"}, force}.Check(path, greeting) == nil }
		if got := (allowed{allows(false), allows(true)}); got != want {
			t.Errorf("%s: got %+v, want %+v", path, got, want)
		}
	}
}

func TestAbandonedWritesLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	t.Cleanup(func() { drafts.abandoned = false })
	err := Write(filepath.Join(dir, "first"), func(io.Writer) error {
		Abandon()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("left %v", left)
		}
		return nil
	})
	if err == nil || Write(filepath.Join(dir, "second"), func(io.Writer) error { return nil }) == nil {
		t.Error("a file was written after all")
	}
}

package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

// commandLines are the files outside cmd that write a real command line, each with what it is for.
var commandLines = map[string]string{
	"bench/rival.go":                            "starts the rival's script",
	"engine/internal/settings/setting.go":       "Config.String gives the flags that make a model",
	"engine/data/internal/readtest/readtest.go": "stands in for the command in the readers' tests",
	"engine/report/model.go":                    "a report prints those flags, with the seed",
	"kernels/internal/nvrtc/nvrtc.go":           "the options of the CUDA compiler",
	"kernels/standin/standin.go":                "the options of the C++ compiler",
}

// Libraries name a setting as package usage shows, so that Go and other callers never read of flags.
func TestOnlyTheCommandSpellsFlags(t *testing.T) {
	flag := regexp.MustCompile(`(^|[^\w-])--([a-z]|%)|^"--" \+|\w -o\b`)
	root, excused := os.DirFS("../.."), map[string]bool{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "cmd" || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		for _, literal := range stringLiterals(source) {
			if !flag.MatchString(literal) {
				continue
			}
			excused[name] = true
			if commandLines[name] == "" {
				t.Errorf("%s spells a flag: %s", name, literal)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range commandLines {
		if !excused[name] {
			t.Errorf("%s is excused, but spells no flag", name)
		}
	}
}

// stringLiterals gives those of a Go file as they are written, and with a plus sign that follows.
func stringLiterals(source []byte) (literals []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for previous := token.ILLEGAL; previous != token.EOF; {
		_, kind, text := s.Scan()
		if kind == token.STRING {
			literals = append(literals, text)
		} else if kind == token.ADD && previous == token.STRING {
			literals[len(literals)-1] += " +"
		}
		previous = kind
	}
	return literals
}

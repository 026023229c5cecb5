package main

import (
	"os"
	"strings"
	"testing"
)

func TestThePythonPackageHasThePresentSettings(t *testing.T) {
	written, err := os.ReadFile("../../../../../python/lvqgpu/_settings.py")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(written), "\r\n", "\n") != source() {
		t.Error("python/lvqgpu/_settings.py is out of date: run go generate ./cmd/lvqgpu/internal/bridge")
	}
}

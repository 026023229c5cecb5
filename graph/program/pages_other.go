//go:build !linux

package program

import "unsafe"

func adviseHugePages(unsafe.Pointer, int) {}

//go:build !purego

package precision

import "unsafe"

func mostLanes() int { return 4 }

func narrow(to, from unsafe.Pointer, vectors int) { narrow4(to, from, vectors) }
func widen(to, from unsafe.Pointer, vectors int)  { widen4(to, from, vectors) }

//go:noescape
func narrow4(to, from unsafe.Pointer, vectors int)

//go:noescape
func widen4(to, from unsafe.Pointer, vectors int)

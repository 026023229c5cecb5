//go:build !linux

package memory

// Headroom is Unlimited, since only Linux enforces a limit on a process's address space.
func Headroom() int64 { return Unlimited }

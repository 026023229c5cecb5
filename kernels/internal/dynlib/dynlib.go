// Package dynlib calls C functions of a library that is opened at run time, without cgo.
package dynlib

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// Library is an open library. It is never closed: NVIDIA's leave threads and exit handlers behind.
type Library struct {
	handle  uintptr
	symbols sync.Map
}

// Open opens a library by its path, or by a name that the system's loader knows.
func Open(name string) (*Library, error) {
	handle, err := open(name)
	if err != nil {
		return nil, err
	}
	return &Library{handle: handle}, nil
}

// Call calls a function that returns a C int or enum. Each argument is an integer, a pointer, nil,
// or a slice, which stands for its first element's address.
func (l *Library) Call(name string, args ...any) (int, error) {
	address, ok := l.symbols.Load(name)
	if !ok {
		found, err := symbol(l.handle, name)
		if err != nil {
			return 0, fmt.Errorf("the library has no function %s: %w", name, err)
		}
		address, _ = l.symbols.LoadOrStore(name, found)
	}
	words := make([]uintptr, len(args))
	for i, arg := range args {
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		default:
			words[i] = v.Pointer() // which also keeps the memory off the stack, where it could move
		}
	}
	result, _, _ := purego.SyscallN(address.(uintptr), words...)
	runtime.KeepAlive(args)
	return int(int32(result)), nil
}

// CString gives s with the zero byte that C expects at its end.
func CString(s string) []byte { return append([]byte(s), 0) }

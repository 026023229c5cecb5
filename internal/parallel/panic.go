package parallel

import (
	"fmt"
	"runtime/debug"
)

// Panic is a panic that was caught on its way out of some work.
type Panic struct {
	// Value is what was passed to panic, and Stack is where.
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("panic: %v\n\n%s", p.Value, p.Stack) }

// Unwrap gives the panic's value, if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// Recover turns a panic into the error *Panic. It must be deferred itself: defer parallel.Recover(&err).
func Recover(err *error) {
	switch value := recover().(type) {
	case nil:
	case *Panic: // passed on from another thread, with that one's stack
		*err = value
	default:
		*err = &Panic{Value: value, Stack: debug.Stack()}
	}
}

// Package memory tells how much memory there is, so that work can be refused before it is allocated. Go
// can't recover from an allocation that fails.
package memory

import (
	"fmt"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Unlimited is the most bytes that anything here gives.
const Unlimited = 1 << 62

// machine is the memory of the control group, or else of the machine.
var machine = sync.OnceValue(func() int64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return Unlimited
	}
	return int64(min(bytes, Unlimited))
})

// Budget gives the bytes that new work may take: those asked for, or if that is 0, three quarters of the
// machine's. It is never more than the machine has, or than three quarters of the Headroom.
func Budget(asked int64) int64 {
	if asked > 0 {
		return min(asked, machine(), Headroom()/4*3)
	}
	return min(machine(), Headroom()) / 4 * 3
}

// Format gives a size in a unit that suits it.
func Format[N int64 | float64](bytes N) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

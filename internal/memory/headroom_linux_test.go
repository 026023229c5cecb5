package memory

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheBudgetMindsTheAddressSpace(t *testing.T) {
	var before unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &before); err != nil {
		t.Fatal(err)
	}
	limitTo := func(bytes uint64) {
		if err := unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: bytes, Max: before.Max}); err != nil {
			t.Skip("the limit can't be set:", err)
		}
	}
	defer limitTo(before.Cur)
	const wide, room, slack = 1 << 50, 1 << 30, 256 << 20
	limitTo(wide)
	limitTo(uint64(wide - Headroom() + room))
	for _, asked := range []int64{0, 1 << 40} {
		if got := Budget(asked); got < room/4*3-slack || got > room {
			t.Errorf("asked for %d with %d of room, and got %d", asked, room, got)
		}
	}
	if got := Budget(1000); got != 1000 {
		t.Errorf("asked for 1000 bytes, and got %d", got)
	}
}

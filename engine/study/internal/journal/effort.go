package journal

import (
	"slices"
	"strings"
)

// Effort is what some units took.
type Effort struct {
	Runs    int
	Seconds float64
	devices []string
}

// Add counts a unit.
func (e *Effort) Add(u *Unit) {
	e.Runs += u.Runs
	e.Seconds += u.Seconds
	if u.Runs > 0 && !slices.Contains(e.devices, u.Device) {
		e.devices = append(e.devices, u.Device)
	}
}

// Device names those that trained any run, joined by +.
func (e *Effort) Device() string { return strings.Join(slices.Sorted(slices.Values(e.devices)), "+") }

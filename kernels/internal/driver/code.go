package driver

import "fmt"

// Code is a CUresult other than success.
type Code int

// The codes that users meet.
const (
	ErrInvalidValue      Code = 1
	ErrOutOfMemory       Code = 2
	ErrStubLibrary       Code = 34
	ErrDeviceUnavailable Code = 46
	ErrNoDevice          Code = 100
	ErrInvalidImage      Code = 200
	ErrNoBinaryForGPU    Code = 209
	ErrECC               Code = 214
	ErrPTXVersion        Code = 222
	ErrIllegalAddress    Code = 700
	ErrLaunchResources   Code = 701
	ErrLaunchTimeout     Code = 702
	ErrLaunchFailed      Code = 719
	ErrDriverMismatch    Code = 803
)

var meanings = map[Code]string{
	ErrInvalidValue:      "an argument is out of range",
	ErrOutOfMemory:       "the GPU is out of memory",
	ErrStubLibrary:       "the libcuda that was found is the toolkit's stub, not a driver",
	ErrDeviceUnavailable: "the GPU is reserved by another process",
	ErrNoDevice:          "the driver sees no GPU",
	ErrInvalidImage:      "the driver cannot read the compiled kernels",
	ErrNoBinaryForGPU:    "the kernels were compiled for another GPU",
	ErrECC:               "the GPU's memory has an uncorrectable error",
	ErrPTXVersion:        "the driver is older than NVRTC",
	ErrIllegalAddress:    "a kernel used an illegal address",
	ErrLaunchResources:   "a kernel needs more registers than the GPU has",
	ErrLaunchTimeout:     "the display's watchdog stopped a kernel",
	ErrLaunchFailed:      "a kernel failed",
	ErrDriverMismatch:    "libcuda does not match the kernel's driver; a restart usually mends that after an update",
}

func (c Code) Error() string {
	if meaning, ok := meanings[c]; ok {
		return fmt.Sprintf("%s (CUDA error %d)", meaning, int(c))
	}
	return fmt.Sprintf("CUDA error %d", int(c))
}

// check turns a call's CUresult into an error.
func check(call string, result int) error {
	if result == 0 {
		return nil
	}
	return fmt.Errorf("%s: %w", call, Code(result))
}

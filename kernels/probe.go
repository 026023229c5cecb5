package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lvqgpu/lvqgpu/kernels/internal/cudac"
	"github.com/lvqgpu/lvqgpu/kernels/internal/driver"
	"github.com/lvqgpu/lvqgpu/kernels/internal/nvrtc"
)

// Status is what a host offers of CUDA.
type Status struct {
	// Binding names this build's binding to the driver.
	Binding string `json:"binding"`
	// Driver is the newest CUDA that the driver supports, such as "13.0".
	Driver string `json:"driver,omitempty"`
	// NVRTC is the version of the compiler at NVRTCPath. It is looked for only where there is a GPU.
	NVRTC     string   `json:"nvrtc,omitempty"`
	NVRTCPath string   `json:"nvrtc_path,omitempty"`
	Devices   []Device `json:"devices"`
	// Problem says why no device is usable, and is empty if one is.
	Problem string `json:"problem,omitempty"`
}

// Usable reports whether Open has a device to open.
func (s Status) Usable() bool { return s.Problem == "" }

// Device is one GPU.
type Device struct {
	Ordinal int    `json:"ordinal"`
	Name    string `json:"name"`
	// Memory is in bytes.
	Memory int64 `json:"memory"`
	// Major and Minor are the compute capability.
	Major int `json:"major"`
	Minor int `json:"minor"`
	// Problem says why the device is not usable, and is empty if it is.
	Problem string `json:"problem,omitempty"`

	handle   driver.Device
	card     cudac.Card
	compiler *nvrtc.Compiler
	target   string
}

// CacheFolder is where compiled kernels are kept, or empty if there is no such place.
func CacheFolder() string { return nvrtc.CacheFolder() }

// Probe looks for the driver, its GPUs and NVRTC. It creates no context, and takes no GPU memory.
func Probe() Status {
	status, _ := probe()
	return status
}

func probe() (Status, driver.Driver) {
	status := Status{Binding: driver.Binding, Devices: []Device{}}
	api, err := driver.Load()
	if err == nil {
		err = status.survey(api)
	}
	if err != nil {
		status.Problem = err.Error()
	}
	return status, api
}

func (s *Status) survey(api driver.Driver) error {
	version, err := api.Version()
	if err != nil {
		return err
	}
	s.Driver = version.String()
	if version < driver.Oldest {
		return fmt.Errorf("the driver supports CUDA %v, and %v or later is needed: update the driver", version, driver.Oldest)
	}
	count, err := api.DeviceCount()
	if err != nil {
		return err
	}
	if count == 0 {
		return driver.ErrNoDevice
	}
	for ordinal := range count {
		d := Device{Ordinal: ordinal}
		if err := d.describe(api); err != nil {
			d.Problem = err.Error()
		}
		s.Devices = append(s.Devices, d)
	}
	s.findCompilers(version)
	usable := slices.IndexFunc(s.Devices, func(d Device) bool { return d.Problem == "" })
	if usable < 0 {
		return errors.New(s.Devices[0].Problem)
	}
	s.name(s.Devices[usable].compiler)
	return nil
}

func (s *Status) name(c *nvrtc.Compiler) { s.NVRTC, s.NVRTCPath = c.Version.String(), c.Path }

func (d *Device) describe(api driver.Driver) (err error) {
	if d.handle, err = api.Device(d.Ordinal); err != nil {
		return err
	}
	if d.Name, err = api.Name(d.handle); err != nil {
		return err
	}
	if d.Memory, err = api.TotalMemory(d.handle); err != nil {
		return err
	}
	attribute := func(a driver.Attribute) int {
		value, failure := api.Attribute(d.handle, a)
		err = cmp.Or(err, failure)
		return value
	}
	d.Major, d.Minor = attribute(driver.CapabilityMajor), attribute(driver.CapabilityMinor)
	d.card.SharedBytes = attribute(driver.SharedMemory)
	if attribute(driver.ComputeMode) == driver.ComputeProhibited {
		return errors.New("the GPU's compute mode is set to prohibited")
	}
	return err
}

// hasFastTensorCores reports whether the device is of the kind for data centres, from the A100 on, and is
// compiled for as such. On the others, a product in TF32 is at most twice as fast as one in float32.
func (d *Device) hasFastTensorCores() bool {
	return d.Major >= 8 && d.Major <= 10 && d.Minor == 0 && d.target == fmt.Sprint("sm_", 10*d.Major)
}

// findCompilers gives each device the first NVRTC that suits both it and the driver, or else says
// what was wrong with the first.
func (s *Status) findCompilers(version driver.Version) {
	var waiting []*Device
	for i := range s.Devices {
		if s.Devices[i].Problem == "" {
			waiting = append(waiting, &s.Devices[i])
		}
	}
	for compiler, failure := range nvrtc.Installed() {
		if failure == nil && s.NVRTC == "" {
			s.name(compiler)
		}
		waiting = slices.DeleteFunc(waiting, func(d *Device) bool {
			err := failure
			if err == nil {
				d.target, err = compiler.Target(d.Major, d.Minor, version)
			}
			if err != nil {
				d.Problem = cmp.Or(d.Problem, err.Error())
				return false
			}
			d.compiler, d.Problem = compiler, ""
			d.card.TensorCores = d.hasFastTensorCores()
			return true
		})
		if len(waiting) == 0 {
			return
		}
	}
}

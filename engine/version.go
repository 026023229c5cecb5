package engine

import "runtime/debug"

// version is set by the linker in a release.
var version string

// Version names this build of lvqgpu.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/lvqgpu/lvqgpu" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}

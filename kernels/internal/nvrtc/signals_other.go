//go:build !linux

package nvrtc

func withoutSignalHandlers(work func()) { work() }

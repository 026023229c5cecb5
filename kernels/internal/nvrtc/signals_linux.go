package nvrtc

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// withoutSignalHandlers calls work on a thread of its own, which is not allowed to set any.
//
// While it compiles, NVRTC would handle SIGINT and SIGTERM by ending the process with status 4. Afterwards
// it would put Go's handlers back without SA_ONSTACK, which they need.
func withoutSignalHandlers(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so that the thread and its filter end with the goroutine
		refuseSigaction()
		work()
	}()
	<-done
}

// refuseSigaction has the calling thread's rt_sigaction fail if it is given a new action. On a kernel
// without seccomp it does nothing.
func refuseSigaction() {
	// The places in struct seccomp_data of the call's number, and of the halves of its second argument.
	const number, actionLow, actionHigh = 0, 24, 28
	const load, ifEqual = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: load, K: number},
		{Code: ifEqual, K: unix.SYS_RT_SIGACTION, Jf: 4},
		{Code: load, K: actionLow},
		{Code: ifEqual, Jf: 3},
		{Code: load, K: actionHigh},
		{Code: ifEqual, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EINVAL)},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
			uintptr(unsafe.Pointer(program)))
	}
}

package terminal

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const getTermios, queuedInput = unix.TCGETS, unix.TIOCINQ

func flushInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

// linger is select for at most floodGap, unknown to Go's scheduler. That would hand the processor to another
// thread at each short wait, which is slow on a busy machine. A signal to preempt still ends the wait.
func linger(n int, ready *unix.FdSet) (int, error) {
	timeout := unix.NsecToTimespec(int64(floodGap))
	count, _, errno := unix.RawSyscall6(unix.SYS_PSELECT6, uintptr(n), uintptr(unsafe.Pointer(ready)), 0, 0, uintptr(unsafe.Pointer(&timeout)), 0) //nolint:gosec // x/sys has no raw select
	if errno != 0 {
		return 0, errno
	}
	return int(count), nil //nolint:gosec // at most two descriptors
}

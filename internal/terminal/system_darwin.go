package terminal

import "golang.org/x/sys/unix"

const getTermios, queuedInput = unix.TIOCGETA, 0x4004667f // FIONREAD

func flushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

// linger is select for at most floodGap.
func linger(n int, ready *unix.FdSet) (int, error) {
	return unix.Select(n, ready, nil, nil, new(unix.NsecToTimeval(int64(floodGap))))
}

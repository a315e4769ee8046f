package terminal

import "golang.org/x/sys/unix"

const getTermios, queuedInput = unix.TIOCGETA, 0x4004667f // FIONREAD

func flushInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

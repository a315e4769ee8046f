package terminal

import "golang.org/x/sys/unix"

const getTermios, queuedInput = unix.TCGETS, unix.TIOCINQ

func flushInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }

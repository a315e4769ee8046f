//go:build unix

package terminal

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// openTerminal returns a pseudo-terminal that Go's poller does not watch. That would
// wake a thread for nothing at every piece of output, and slow a flood down.
func openTerminal() (master, slave *os.File, err error) {
	polledMaster, polledSlave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	master, masterErr := unpolled(polledMaster)
	slave, slaveErr := unpolled(polledSlave)
	if err := errors.Join(masterErr, slaveErr); err != nil {
		_, _ = master.Close(), slave.Close()
		return nil, nil, err
	}
	return master, slave, nil
}

// unpolled replaces a file with a blocking copy.
func unpolled(file *os.File) (*os.File, error) {
	defer file.Close()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

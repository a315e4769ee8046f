//go:build unix

package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func isFull(err error) bool     { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
func isReadOnly(err error) bool { return errors.Is(err, unix.EROFS) }

// checkAccess does not open the file, since closing it would drop this process's locks on it.
func checkAccess(path string) error { return unix.Access(path, unix.R_OK|unix.W_OK) }

// holdLock locks a file until every process that has inherited it has closed it.
func holdLock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// isUnlocked reports whether it is certain that nobody has called [holdLock] on a file.
func isUnlocked(file *os.File) bool {
	return unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil
}

// lockDatabase takes SQLite's exclusive lock until the file is closed.
func lockDatabase(file *os.File) error {
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: lockBytesStart, Len: lockBytes}
	err := unix.FcntlFlock(file.Fd(), unix.F_SETLK, &lock)
	if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
		return err
	}
	_ = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) // only to name the holder
	return &InUseError{PID: int(lock.Pid)}
}

func deviceOf(path string) (uint64, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return uint64(stat.Dev), err //nolint:unconvert // its type differs among systems
}

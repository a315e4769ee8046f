package store

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

func isReadOnly(err error) bool { return errors.Is(err, windows.ERROR_WRITE_PROTECT) }

func checkAccess(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// lockRange locks bytes far beyond a file's content, since a lock keeps others from reading them.
func lockRange(file *os.File, flags uint32) error {
	start := windows.Overlapped{Offset: lockBytesStart}
	return windows.LockFileEx(windows.Handle(file.Fd()), flags|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, lockBytes, 0, &start)
}

// holdLock locks a file until it is closed.
func holdLock(file *os.File) error { return lockRange(file, windows.LOCKFILE_EXCLUSIVE_LOCK) }

// isUnlocked reports whether it is certain that nobody has called [holdLock] on a file.
func isUnlocked(file *os.File) bool { return lockRange(file, 0) == nil }

// lockDatabase takes SQLite's exclusive lock until the file is closed.
func lockDatabase(file *os.File) error {
	err := holdLock(file)
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return &InUseError{}
	}
	return err
}

// deviceOf has nothing to tell apart, since Windows keeps one cache of a share.
func deviceOf(string) (uint64, error) { return 0, nil }

package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tyba/internal/shellquote"
)

// A Cause is a kind of reason why the database cannot be used. Each has its own remedy.
type Cause int

// The causes.
const (
	Damaged Cause = iota + 1
	Full
	Locked
	ReadOnly
	// Unsupported is a file system without the locks or the shared memory that SQLite needs.
	Unsupported
	// Shared is a network file system on which another machine has the database open.
	Shared
)

// A Failure is an error whose cause is known.
type Failure struct {
	Cause           Cause
	Problem, Remedy string
}

func (f *Failure) Error() string { return f.Problem + "\n" + f.Remedy }

// isDamage reports whether [Repair] is the remedy for err.
func isDamage(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Cause == Damaged
}

// A damageError is damage that tyba has found and SQLite has not.
type damageError struct{ error }

func damagef(format string, args ...any) error { return damageError{fmt.Errorf(format, args...)} }

// explain turns an error about the database at path into a [Failure], if its cause is known.
func explain(path string, err error) error {
	if _, explained := errors.AsType[*Failure](err); explained || err == nil {
		return err
	}
	cause := causeOf(path, err)
	dir := shellquote.Word(filepath.Dir(path))
	var problem, remedy string
	switch cause {
	case Damaged:
		problem = "is damaged"
		remedy = "run `tyba doctor --repair`, which keeps a copy and salvages what it can"
	case Full:
		problem = "is on a full disk"
		remedy = "free some space there; `df -h " + dir + "` shows how much is left"
	case Locked:
		problem = "is locked by another process"
		remedy = "resume or end that process, such as a suspended tyba or an open sqlite3"
	case ReadOnly:
		problem = "is read-only or not yours"
		remedy = "run `chmod -R u+rwX " + dir + "` as its owner, or set XDG_STATE_HOME to a directory that you can write to"
	case Unsupported:
		problem = "is on a file system that SQLite cannot use"
		remedy = "set XDG_STATE_HOME to a directory on a local disk, and move " + dir + " there"
	default:
		return err
	}
	return &Failure{Cause: cause, Problem: fmt.Sprintf("the history at %s %s: %v", path, problem, err), Remedy: remedy}
}

// explainOpening names the file even if the cause is unknown.
func explainOpening(path string, err error) error {
	err = explain(path, err)
	if _, explained := errors.AsType[*Failure](err); explained || err == nil {
		return err
	}
	return fmt.Errorf("open the history at %s: %w", path, err)
}

func causeOf(path string, err error) Cause {
	if _, ok := errors.AsType[damageError](err); ok {
		return Damaged
	}
	switch {
	case isFull(err):
		return Full
	case errors.Is(err, fs.ErrPermission), isReadOnly(err):
		return ReadOnly
	}
	code := codeOf(err)
	switch code {
	case sqlite3.SQLITE_CONSTRAINT_TRIGGER:
		return 0 // tyba has no triggers, so this is somebody's own doing
	case sqlite3.SQLITE_IOERR_SHMMAP, sqlite3.SQLITE_IOERR_SHMLOCK, sqlite3.SQLITE_IOERR_LOCK, sqlite3.SQLITE_IOERR_RDLOCK:
		return Unsupported
	}
	switch code & 0xff {
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return Damaged
	case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH:
		return Damaged // tyba's statements are fixed, so it is the file that no longer fits them
	case sqlite3.SQLITE_FULL:
		return Full
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL:
		return Locked
	case sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR:
		// SQLite does not pass on what the system said, so the system is asked again.
		if err := probeDisk(path); err != nil {
			return causeOf(path, err)
		}
		if code == sqlite3.SQLITE_READONLY {
			return Damaged // a byte of the header can say so too
		}
	}
	return 0
}

// codeOf returns SQLite's extended result code, or zero for another error.
func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return 0
}

func isBusy(err error) bool { return codeOf(err)&0xff == sqlite3.SQLITE_BUSY }

// probeDisk fails unless the database's files may be written, and there is room beside them for a few calls.
func probeDisk(path string) error {
	for _, name := range []string{path, path + logSuffix, path + indexSuffix} {
		if err := checkAccess(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &fs.PathError{Op: "write", Path: name, Err: err}
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+"-probe")
	if err != nil {
		return err
	}
	_, err = probe.Write(make([]byte, 64<<10))
	return cmp.Or(err, errors.Join(probe.Close(), os.Remove(probe.Name())))
}

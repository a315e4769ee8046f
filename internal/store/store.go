// Package store is tyba's SQLite database: history, grants and the sessions
// that are running. Every session and front end has it open at once.
package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tyba/internal/api"
)

// The files that SQLite keeps beside a database: its write-ahead log, and the index of that.
const (
	logSuffix   = "-wal"
	indexSuffix = "-shm"
)

const (
	// busyTimeout is how long a write waits for other writers before it fails.
	busyTimeout = 10 * time.Second
	// briefWait is that for work which can be left to a later command.
	briefWait = 250 * time.Millisecond
)

func waitForLocks(limit time.Duration) string {
	return fmt.Sprintf("busy_timeout(%d)", limit.Milliseconds())
}

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	path   string
	file   fs.FileInfo
	record *sql.Stmt
	// release lets other machines have the database.
	release func()

	mu sync.Mutex
	// locks are the files of the sessions that began in this process.
	locks map[api.SessionID]*os.File
}

// Open opens the database at path, creating or migrating it as needed.
func Open(path string) (*Store, error) {
	path = followLink(path)
	s, err := open(path)
	return s, explainOpening(path, err)
}

// followLink returns the file that path is a link to, if it is one, since that is where SQLite puts the log.
func followLink(path string) string {
	if _, err := os.Readlink(path); err != nil {
		return path
	}
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func open(path string) (*Store, error) {
	s := &Store{path: path, locks: map[api.SessionID]*os.File{}}
	if err := s.openFiles(); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) openFiles() (err error) {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	if s.release, err = claimDatabase(s.path); err != nil {
		return err
	}
	if err := createPrivate(s.path); err != nil {
		return err
	}
	if s.file, err = os.Stat(s.path); err != nil {
		return err
	}
	if s.db, err = connect(s.path, "journal_mode(WAL)", "synchronous(NORMAL)", "secure_delete(ON)"); err != nil {
		return err
	}
	// SQLite does not wait for others while it switches a new file to WAL mode.
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		err = s.migrate()
		if !isBusy(err) || time.Since(start) > busyTimeout {
			break
		}
	}
	if err != nil {
		return err
	}
	s.record, err = s.db.Prepare(insertDecision)
	return err
}

func connect(path string, pragmas ...string) (*sql.DB, error) {
	options := url.Values{"_txlock": {"immediate"}, "_pragma": append(pragmas, waitForLocks(busyTimeout))}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+options.Encode())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// createPrivate makes the file, whose mode SQLite gives to its journals too.
func createPrivate(path string) error {
	// Never an existing file: closing it would drop the locks that this process holds on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the database.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.locks {
		_ = file.Close()
	}
	if s.release != nil {
		s.release()
	}
	return err
}

package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tyba/internal/api"
)

// Beside its row, a session has a file that names its host and is locked for as long as it runs.
// The kernel lets go of a lock however a process ends, so any host can tell whether it has.

const sessionsSuffix = "-sessions"

// Whereabouts are what a session's file says about it.
type Whereabouts int

// The whereabouts.
const (
	// Unrecorded is a session of an older tyba, which may be any host's.
	Unrecorded Whereabouts = iota
	// ThisHost is a session whose process ids mean something here.
	ThisHost
	// RunningElsewhere is a session of another machine or container that may still run.
	RunningElsewhere
	// EndedElsewhere is one that is over, there or before this machine restarted.
	EndedElsewhere
)

func (s *Store) sessionFile(id api.SessionID) string {
	return filepath.Join(s.path+sessionsSuffix, string(id))
}

// Whereabouts says where a recorded session is.
func (s *Store) Whereabouts(id api.SessionID) Whereabouts {
	file, err := os.Open(s.sessionFile(id))
	if errors.Is(err, fs.ErrNotExist) {
		return Unrecorded
	}
	if err != nil {
		return RunningElsewhere
	}
	defer file.Close()
	var recorded host
	switch {
	case json.NewDecoder(file).Decode(&recorded) == nil && thisHost().sharesProcesses(recorded):
		return ThisHost
	case isUnlocked(file):
		return EndedElsewhere
	}
	return RunningElsewhere
}

// Lock returns the locked file of a session that began in this process. While
// a child that has inherited it lives, other hosts leave the session alone.
func (s *Store) Lock(id api.SessionID) *os.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locks[id]
}

func (s *Store) lockSession(id api.SessionID) error {
	name := s.sessionFile(id)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	_ = os.Remove(name) // a session of a deleted database may have had the id
	file, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.locks[id] = file
	if err := holdLock(file); err != nil {
		return fmt.Errorf("lock %s: %w", name, err)
	}
	return json.NewEncoder(file).Encode(thisHost())
}

func (s *Store) unlockSession(id api.SessionID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if file, held := s.locks[id]; held {
		_ = file.Close()
		delete(s.locks, id)
	}
}

// Alone reports whether nobody else has the database open, as every running session does.
func (s *Store) Alone() bool {
	return s.waitingAtMost(0, func(ctx context.Context, conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, "PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; ROLLBACK")
		// The exclusive lock is let go at the next read.
		_, resetErr := conn.ExecContext(ctx, "PRAGMA locking_mode = NORMAL; PRAGMA user_version")
		return errors.Join(err, resetErr)
	}) == nil
}

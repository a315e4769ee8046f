// Package store is tyba's SQLite database: history, grants and the sessions
// that are running. Every session and front end has it open at once.
package store

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"tyba/internal/person"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Each file takes the schema one version on. A released file never changes, and
// a new one only adds, because sessions of the previous binary keep writing.
//
//go:embed schema/*.sql
var schema embed.FS

// busyTimeout is how long a write waits for other writers before it fails.
const busyTimeout = 10 * time.Second

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	db     *sql.DB
	path   string
	file   fs.FileInfo
	record *sql.Stmt
}

// Open opens the database at path, creating or migrating it as needed.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	if err := s.open(); err != nil {
		if s.db != nil {
			_ = s.db.Close()
		}
		return nil, fmt.Errorf("open the history at %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open() (err error) {
	if s.file, err = createPrivate(s.path); err != nil {
		return err
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "journal_mode(WAL)", "synchronous(NORMAL)"},
	}
	if s.db, err = sql.Open("sqlite", "file:"+url.PathEscape(s.path)+"?"+options.Encode()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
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

// createPrivate makes the file, whose mode SQLite gives to its journals too.
func createPrivate(path string) (fs.FileInfo, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// Never an existing file: closing it would drop the locks that this process holds on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.Stat(path)
}

func isBusy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_BUSY
}

func (s *Store) migrate() error {
	steps, err := fs.Glob(schema, "schema/*.sql")
	if err != nil {
		return err
	}
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(steps) {
		return err
	}
	return s.write(func(tx *sql.Tx) error {
		// Another process may have migrated it meanwhile.
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version < 0 || version > len(steps) {
			return fmt.Errorf("it has format %d and this tyba knows formats up to %d: upgrade tyba", version, len(steps))
		}
		for _, step := range steps[version:] {
			statements, err := schema.ReadFile(step)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(string(statements)); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps)))
		return err
	})
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// write runs change as one transaction.
func (s *Store) write(change func(*sql.Tx) error) error {
	if err := s.checkPresent(); err != nil {
		return err
	}
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after the commit
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// writeAs is write for what only a person may change.
func (s *Store) writeAs(by person.Verified, change func(*sql.Tx) error) error {
	if err := by.Err(); err != nil {
		return err
	}
	return s.write(change)
}

// deleteAs runs a DELETE that only a person may run, and reports whether it found a row.
func (s *Store) deleteAs(by person.Verified, statement string, args ...any) (found bool, err error) {
	err = s.writeAs(by, func(tx *sql.Tx) error {
		result, err := tx.Exec(statement, args...)
		if err != nil {
			return err
		}
		deleted, err := result.RowsAffected()
		found = deleted > 0
		return err
	})
	return found, err
}

// checkPresent fails once the file is deleted, since SQLite would go on writing where nobody can read.
func (s *Store) checkPresent() error {
	if now, err := os.Stat(s.path); err != nil || !os.SameFile(now, s.file) {
		return fmt.Errorf("%s has been deleted or replaced", s.path)
	}
	return nil
}

// collect runs a query and scans each of its rows.
func collect[T any](s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// scanValue scans a row of one column.
func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

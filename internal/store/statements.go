package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"time"

	"tyba/internal/person"
)

// write runs change as one transaction.
func (s *Store) write(change func(*sql.Tx) error) error { return explain(s.path, s.transact(change)) }

func (s *Store) transact(change func(*sql.Tx) error) error {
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

// exec runs one statement as a transaction of its own.
func (s *Store) exec(statement string, args ...any) error {
	_, err := s.db.Exec(statement, args...)
	return explain(s.path, err)
}

// emptyLog moves the write-ahead log into the database. That holds up every writer while it waits for readers,
// so it soon gives up, and leaves the job to the next call or to the last process that closes the database.
func (s *Store) emptyLog() error {
	return s.waitingAtMost(briefWait, func(ctx context.Context, conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
		return err
	})
}

// waitingAtMost gives do the connection, with another limit than [busyTimeout].
func (s *Store) waitingAtMost(limit time.Duration, do func(context.Context, *sql.Conn) error) error {
	ctx := context.Background()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, "PRAGMA "+waitForLocks(limit)); err != nil {
		return err
	}
	err = do(ctx, conn)
	_, resetErr := conn.ExecContext(ctx, "PRAGMA "+waitForLocks(busyTimeout))
	return cmp.Or(err, resetErr)
}

// writeAs is write for what only a person may change.
func (s *Store) writeAs(by person.Verified, change func(*sql.Tx) error) error {
	if err := by.Err(); err != nil {
		return err
	}
	if err := s.write(change); err != nil {
		return err
	}
	// A power cut can take the end of the log, and must not bring back what was revoked. The change stands either way.
	_ = s.emptyLog()
	return nil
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
	items := []T{}
	keep := func(item T) { items = append(items, item) }
	if err := eachRow(context.Background(), s.db, scan, keep, query, args...); err != nil {
		return nil, explain(s.path, err)
	}
	return items, nil
}

// A querier is a database or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func eachRow[T any](
	ctx context.Context, db querier, scan func(*sql.Rows) (T, error), visit func(T), query string, args ...any,
) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return cmp.Or(ctx.Err(), damagef("a row is unreadable: %.200v", err))
		}
		visit(item)
	}
	return rows.Err()
}

// scanValue scans a row of one column.
func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

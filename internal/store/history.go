package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"time"

	"tyba/internal/api"
)

// History returns a page of decisions, newest first.
func (s *Store) History(f api.Filter) ([]api.Decision, error) {
	conditions, args := []string{"true"}, []any{}
	where := func(applies bool, condition string, values ...any) {
		if applies {
			conditions, args = append(conditions, condition), append(args, values...)
		}
	}
	order, onward := "time DESC, id DESC", "<"
	if f.OldestFirst {
		order, onward = "time, id", ">"
	}
	where(f.Session != "", "session = ?", f.Session)
	where(f.Request != "", "request = ?", f.Request)
	where(f.Risk != 0, "risk = ?", f.Risk.String())
	where(f.Risk > api.Green, "risk <> 'green'") // lets SQLite use the partial index
	where(f.Outcome != "", "decision = ?", f.Outcome)
	where(f.Outcome == api.Deny, "decision = 'deny'") // likewise
	where(!f.Since.IsZero(), "time >= ?", f.Since.UnixMicro())
	where(!f.Until.IsZero(), "time < ?", f.Until.UnixMicro())
	where(f.After.ID != 0, "(time, id) "+onward+" (?, ?)", f.After.Time.UnixMicro(), f.After.ID)
	if f.Limit <= 0 || f.Limit > api.MaxPage {
		f.Limit = api.MaxPage
	}
	query := "SELECT id, " + decisionColumns + " FROM decisions WHERE " + strings.Join(conditions, " AND ") + " ORDER BY " + order + " LIMIT ?"
	return collect(s, scanDecision, query, append(args, f.Limit)...)
}

// AllHistory yields every decision that f selects, a page at a time, so that a slow reader holds no lock.
func (s *Store) AllHistory(f api.Filter) iter.Seq2[api.Decision, error] {
	return func(yield func(api.Decision, error) bool) {
		for f.Limit = 100; ; f.Limit = api.MaxPage { // a small first page fills a screen at once
			page, err := s.History(f)
			if err != nil {
				yield(api.Decision{}, err)
				return
			}
			for _, d := range page {
				f.After = d.Cursor()
				if !yield(d, nil) {
					return
				}
			}
			if len(page) < f.Limit {
				return
			}
		}
	}
}

func scanDecision(rows *sql.Rows) (d api.Decision, err error) {
	var micros int64
	var request sql.NullString
	var level, detail []byte
	if err := rows.Scan(&d.ID, &micros, &d.Session, &request, &d.Tool, &d.Summary, &level, &detail, &d.Outcome, &d.By, &d.Message); err != nil {
		return d, err
	}
	d.Time, d.Request = time.UnixMicro(micros), api.RequestID(request.String)
	err = errors.Join(d.Risk.UnmarshalText(level), json.Unmarshal(detail, &d.Detail))
	return d, err
}

// pruneBatch is few enough decisions that deleting them keeps no session from recording its own.
const pruneBatch = 2000

// Prune deletes the decisions from before a time, the oldest first. It stops after the batch in which ctx ends.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	const pause = 20 * time.Millisecond // for the writes of running sessions
	for ; ; time.Sleep(pause) {
		result, err := s.db.Exec("DELETE FROM decisions WHERE id IN (SELECT id FROM decisions WHERE time < ? ORDER BY time LIMIT ?)", before.UnixMicro(), pruneBatch)
		if err != nil {
			return err
		}
		if deleted, err := result.RowsAffected(); err != nil || deleted < pruneBatch || ctx.Err() != nil {
			return err
		}
	}
}

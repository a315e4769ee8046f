package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/person"
	"tyba/internal/redact"
)

const (
	decisionColumns = "time, session, request, tool, summary, risk, call, decision, decider, message"
	insertDecision  = "INSERT INTO decisions (" + decisionColumns + ") VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, ?)"
	// settleRequests copies the requests that a WHERE clause selects into the history.
	settleRequests = "INSERT INTO decisions (" + decisionColumns + ") SELECT ?, session, id, tool, summary, risk, call, ?, ?, ? FROM requests "
)

// Record adds a call that was decided at once.
func (s *Store) Record(call api.Call, ruling api.Ruling) error {
	if err := s.checkPresent(); err != nil {
		return err
	}
	detail, err := encode(call.Detail)
	if err != nil {
		return err
	}
	_, err = s.record.Exec(time.Now().UnixMicro(), call.Session, keep(call.Tool), keep(call.Summary), call.Risk.String(), detail,
		ruling.Outcome, keep(string(ruling.By)), keep(ruling.Message))
	return explain(s.path, err)
}

// Ask notes that a call waits, and gives it its id.
func (s *Store) Ask(call api.Call) (id api.RequestID, err error) {
	detail, err := encode(call.Detail)
	if err != nil {
		return "", err
	}
	err = s.write(func(tx *sql.Tx) error {
		return tx.QueryRow("INSERT INTO requests (session, tool, summary, risk, call) VALUES (?, ?, ?, ?, ?) RETURNING CAST(id AS TEXT)",
			call.Session, keep(call.Tool), keep(call.Summary), call.Risk.String(), detail).Scan(&id)
	})
	return id, err
}

// Settle moves a request into the history, and with it stores the grants, if any, that a person's answer made.
func (s *Store) Settle(id api.RequestID, ruling api.Ruling, by person.Verified, grants []api.Grant) error {
	return s.write(func(tx *sql.Tx) error {
		settled, err := settle(tx, ruling, "WHERE id = ?", string(id))
		if err != nil {
			return err
		}
		if settled == 0 {
			return fmt.Errorf("request %s is no longer in the database", id)
		}
		return addGrants(tx, by, grants)
	})
}

func settle(tx *sql.Tx, ruling api.Ruling, where, key string) (settled int64, err error) {
	_, err = tx.Exec(settleRequests+where, time.Now().UnixMicro(), ruling.Outcome, keep(string(ruling.By)), keep(ruling.Message), key)
	if err != nil {
		return 0, err
	}
	result, err := tx.Exec("DELETE FROM requests "+where, key)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func encode(d api.Detail) (string, error) {
	const maxReasons = 20
	reasons := d.Reasons[:min(len(d.Reasons), maxReasons)]
	d.Reasons = make([]string, len(reasons))
	for i, reason := range reasons {
		d.Reasons[i] = keep(reason)
	}
	d.Cwd, d.Input = keep(d.Cwd), redact.JSON(d.Input)
	encoded, err := json.Marshal(d)
	return string(encoded), err
}

// keep returns what the history stores of a text. It is redacted before the
// last cut, so that the cut cannot leave a secret unrecognisable.
func keep(text string) string {
	const maxText = 4 << 10
	return display.Clip(redact.Text(display.Clip(text, 2*maxText)), maxText)
}

package store

import (
	"database/sql"
	"fmt"
	"os"

	"tyba/internal/api"
	"tyba/internal/proc"
)

// A Session is the record of a session that has not been seen to end.
type Session struct {
	ID    api.SessionID
	Gated bool
	// Runtime is the directory that holds the session's own.
	Runtime string
	// Process is the session's; Agent is zero until the agent has started.
	Process, Agent proc.ID
}

// A session's id is its row's number after an "s".
const whereSession = " WHERE id = CAST(substr(?, 2) AS INTEGER)"

// BeginSession records a session of this host and returns its id.
func (s *Store) BeginSession(session Session) (id api.SessionID, err error) {
	err = s.write(func(tx *sql.Tx) error {
		err := tx.QueryRow("INSERT INTO sessions (gated, runtime, pid, start) VALUES (?, ?, ?, ?) RETURNING 's' || id",
			session.Gated, session.Runtime, session.Process.PID, session.Process.Start).Scan(&id)
		if err != nil {
			return err
		}
		return s.lockSession(id) // before anybody can see the row
	})
	if err != nil {
		s.unlockSession(id)
	}
	return id, err
}

// SetAgent records the process that a session has started.
func (s *Store) SetAgent(id api.SessionID, agent proc.ID) error {
	return s.exec("UPDATE sessions SET agent_pid = ?, agent_start = ?"+whereSession, agent.PID, agent.Start, id)
}

// Sessions returns the sessions of every host that have not been seen to end.
func (s *Store) Sessions() ([]Session, error) {
	scan := func(rows *sql.Rows) (r Session, err error) {
		err = rows.Scan(&r.ID, &r.Gated, &r.Runtime, &r.Process.PID, &r.Process.Start, &r.Agent.PID, &r.Agent.Start)
		return r, err
	}
	return collect(s, scan, "SELECT 's' || id, gated, runtime, pid, start, agent_pid, agent_start FROM sessions")
}

// checkRunning keeps a grant from waiting for a later session that happens to get the id.
func checkRunning(tx *sql.Tx, id api.SessionID) error {
	var running bool
	if err := tx.QueryRow("SELECT EXISTS (SELECT 1 FROM sessions WHERE 's' || id = ?)", id).Scan(&running); err != nil || running {
		return err
	}
	return fmt.Errorf("no session %s is running", id)
}

// unanswered is the ruling on what a session has left waiting.
var unanswered = api.Ruling{Outcome: api.Deny, By: api.ByFault, Message: "The session ended without recording an answer."}

// EndSession forgets a session and its grants. What it left waiting goes into the history as denied.
func (s *Store) EndSession(id api.SessionID) error {
	err := s.write(func(tx *sql.Tx) error {
		if _, err := settle(tx, unanswered, "WHERE session = ?", string(id)); err != nil {
			return err
		}
		if _, err := tx.Exec("DELETE FROM grants WHERE scope = 'session' AND owner = ?", id); err != nil {
			return err
		}
		_, err := tx.Exec("DELETE FROM sessions"+whereSession, id)
		return err
	})
	s.unlockSession(id)
	if err == nil {
		_ = os.Remove(s.sessionFile(id)) // an older tyba's session has none
	}
	return err
}

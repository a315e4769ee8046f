package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"tyba/internal/display"
	"tyba/internal/redact"
	"tyba/internal/risk"
)

// A Call is a tool call as the history describes it.
type Call struct {
	Session SessionID  `json:"session"`
	Tool    string     `json:"tool"`
	Summary string     `json:"summary"`
	Risk    risk.Level `json:"risk"`
	Detail
}

// Detail is the part of a call that no query selects by.
type Detail struct {
	Agent   string          `json:"agent"`
	Project string          `json:"project"`
	Cwd     string          `json:"cwd,omitempty"`
	Reasons []string        `json:"reasons,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
}

// An Outcome is what the agent was told.
type Outcome string

// The two outcomes.
const (
	Allow Outcome = "allow"
	Deny  Outcome = "deny"
)

// A Decider says who or what decided: a kind, and for some a colon and which one.
type Decider string

// The deciders that deny a request which nobody answered.
const (
	ByTimeout    Decider = "timeout"
	ByWithdrawal Decider = "withdrawn"
	BySessionEnd Decider = "session-end"
	ByFault      Decider = "fault"
	ByLimit      Decider = "limit"
)

// The deciders of a call that got past the gate, which is recorded as allowed because it has run.
const (
	RanRewritten Decider = "bypass:rewritten"
	RanDenied    Decider = "bypass:denied"
	RanUnasked   Decider = "bypass:unasked"
)

// ByRule names the policy rules that decided.
func ByRule(rules ...string) Decider { return Decider("rule:" + strings.Join(rules, ", ")) }

// ByPerson names the front end through which a person answered.
func ByPerson(via string) Decider { return Decider("person:" + via) }

// ByGrant names the grants that let a call pass.
func ByGrant(grants []risk.Grant) Decider { return Decider("grant:" + risk.JoinGrants(grants)) }

// A Ruling is what was decided about a call.
type Ruling struct {
	Outcome Outcome `json:"decision"`
	By      Decider `json:"by"`
	// Message is the reason that a denial gave the agent.
	Message string `json:"message,omitempty"`
}

// A Decision is one line of the history.
type Decision struct {
	// ID and Time together order the history.
	ID   int64     `json:"id"`
	Time time.Time `json:"time"`
	Call
	Ruling
	// Request is set if the call had to wait.
	Request RequestID `json:"request,omitempty"`
}

const (
	decisionColumns = "time, session, request, tool, summary, risk, call, decision, decider, message"
	insertDecision  = "INSERT INTO decisions (" + decisionColumns + ") VALUES (?, ?, NULL, ?, ?, ?, ?, ?, ?, ?)"
	// settleRequests copies the requests that a WHERE clause selects into the history.
	settleRequests = "INSERT INTO decisions (" + decisionColumns + ") SELECT ?, session, id, tool, summary, risk, call, ?, ?, ? FROM requests "
)

// Record adds a call that was decided at once.
func (s *Store) Record(call Call, ruling Ruling) error {
	if err := s.checkPresent(); err != nil {
		return err
	}
	detail, err := call.encode()
	if err != nil {
		return err
	}
	_, err = s.record.Exec(time.Now().UnixMicro(), call.Session, keep(call.Tool), keep(call.Summary), call.Risk.String(), detail,
		ruling.Outcome, keep(string(ruling.By)), keep(ruling.Message))
	return err
}

// Ask notes that a call waits, and gives it its id.
func (s *Store) Ask(call Call) (id RequestID, err error) {
	detail, err := call.encode()
	if err != nil {
		return "", err
	}
	err = s.write(func(tx *sql.Tx) error {
		return tx.QueryRow("INSERT INTO requests (session, tool, summary, risk, call) VALUES (?, ?, ?, ?, ?) RETURNING CAST(id AS TEXT)",
			call.Session, keep(call.Tool), keep(call.Summary), call.Risk.String(), detail).Scan(&id)
	})
	return id, err
}

// Settle moves a request into the history, and with it stores the grants that the answer made.
func (s *Store) Settle(id RequestID, ruling Ruling, grants []Grant) error {
	return s.write(func(tx *sql.Tx) error {
		settled, err := settle(tx, ruling, "WHERE id = ?", string(id))
		if err != nil {
			return err
		}
		if settled == 0 {
			return fmt.Errorf("request %s is no longer in the database", id)
		}
		return addGrants(tx, grants)
	})
}

func settle(tx *sql.Tx, ruling Ruling, where, key string) (settled int64, err error) {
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

func (d Detail) encode() (string, error) {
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

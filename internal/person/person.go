// Package person tells a person's process from an agent's. Whatever answers a request, or
// writes a grant, consent or variable, takes a [Verified], so the check cannot be forgotten.
package person

import (
	"cmp"
	"errors"
	"fmt"

	"tyba/internal/api"
	"tyba/internal/proc"
)

// Verified shows that a process descends from no gated session. Only [Process.Verify] makes a valid one.
type Verified struct{ valid bool }

// Err fails for the zero value.
func (v Verified) Err() error {
	if !v.valid {
		return errors.New("refused: only a person may answer, grant or consent")
	}
	return nil
}

// A Process is a process's ancestors at one moment, or why they cannot be told.
type Process struct {
	ancestors []proc.ID
	err       error
}

// ProcessOf looks up a process, which may end or be orphaned afterwards.
func ProcessOf(pid int) Process {
	ancestors, err := proc.Ancestors(pid)
	return Process{ancestors, err}
}

// Sessions lists the processes of the gated sessions.
type Sessions func() (map[proc.ID]api.SessionID, error)

// Verify fails unless the process is known to descend from none of the sessions.
func (p Process) Verify(gated Sessions) (Verified, error) {
	sessions, err := gated()
	if err := cmp.Or(p.err, err); err != nil {
		return Verified{}, fmt.Errorf("refused, because it cannot be told from an agent's command: %w", err)
	}
	for _, ancestor := range p.ancestors {
		if id, found := sessions[ancestor]; found {
			return Verified{}, fmt.Errorf("refused: this command runs under the agent of session %s, "+
				"and only a person may answer, grant or consent\nrun it in a terminal of your own", id)
		}
	}
	return Verified{valid: true}, nil
}

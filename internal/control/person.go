package control

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"tyba/internal/proc"
	"tyba/internal/store"
)

// RequirePerson fails if this process descends from a gated agent. Whatever
// answers, grants or consents without going through a session calls it first.
func (l *Local) RequirePerson() error { return l.checkPerson(lineageOf(os.Getpid())) }

// A lineage is a process's ancestors, or why they cannot be told.
type lineage struct {
	ancestors []proc.ID
	err       error
}

func lineageOf(pid int) lineage {
	ancestors, err := proc.Ancestors(pid)
	return lineage{ancestors, err}
}

// checkPerson fails unless a process is known to descend from no gated session. It goes
// by both the database and the runtime directory, since a command can name another of either.
func (l *Local) checkPerson(process lineage) error {
	recorded, err := l.store.Sessions()
	if err := cmp.Or(process.err, err); err != nil {
		return fmt.Errorf("refused, because it cannot be told from an agent's command: %w", err)
	}
	for _, e := range l.entries() {
		recorded = append(recorded, store.Session{ID: e.Session.ID, Gated: e.Session.Gated, Process: e.Process})
	}
	for _, session := range recorded {
		if session.Gated && slices.Contains(process.ancestors, session.Process) {
			return fmt.Errorf("refused: this command runs under the agent of session %s, and only a person may answer, grant or consent\n"+
				"run it in a terminal of your own", session.ID)
		}
	}
	return nil
}

package session

import (
	"fmt"

	"tyba/internal/lang"
	"tyba/internal/proc"
)

// breached stops an agent that is no longer gated.
func (s *Session) breached(_ string, cause lang.Phrase) {
	s.gate.Notify(cause)
	s.mu.Lock()
	s.failure = fmt.Errorf("session %s was stopped, because its gate did not hold", s.slot.ID)
	s.mu.Unlock()
	s.gate.Close()
	// No grace: whatever the agent did with it would be ungated.
	go proc.KillAll(s.slot.Process.Descendants)
}

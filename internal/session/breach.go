package session

import (
	"errors"
	"fmt"

	"tyba/internal/lang"
	"tyba/internal/proc"
)

// breached stops an agent that is no longer gated. The conversation is empty if none has begun.
func (s *Session) breached(conversation string, cause lang.Phrase) {
	s.gate.Notify(cause)
	message := fmt.Sprintf("session %s was stopped, because its gate did not hold", s.slot.ID)
	if resume := s.ResumeCommand(conversation); resume != "" {
		message += "\nfind the cause with `tyba doctor`, then resume with `" + resume + "`"
	}
	s.mu.Lock()
	s.failure = errors.New(message)
	s.mu.Unlock()
	// No grace, and no answer to any hook before it is dead: whatever the agent did next would be ungated.
	proc.KillAll(s.slot.Process.Descendants)
	s.gate.Close()
}

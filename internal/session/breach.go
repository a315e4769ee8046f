package session

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"tyba/internal/lang"
	"tyba/internal/proc"
)

// breached stops an agent that is no longer gated. The conversation is empty if none has begun.
func (s *Session) breached(conversation string, cause lang.Phrase) {
	s.gate.Notify(cause)
	message := fmt.Sprintf("session %s was stopped, because its gate did not hold", s.slot.ID)
	// The id comes from the agent, and the person will paste it into a shell.
	if regexp.MustCompile(`^\w[\w-]*$`).MatchString(conversation) {
		a := s.options.Agent
		message += fmt.Sprintf("\nfind the cause with `tyba doctor`, then resume with `tyba %s %s`", a.Name(), strings.Join(a.Resume(conversation), " "))
	}
	s.mu.Lock()
	s.failure = errors.New(message)
	s.mu.Unlock()
	// No grace, and no answer to any hook before it is dead: whatever the agent did next would be ungated.
	proc.KillAll(s.slot.Process.Descendants)
	s.gate.Close()
}

package session

import (
	"os/exec"

	"tyba/internal/agent"
)

// A Jail confines an agent.
type Jail interface {
	// Enclose changes cmd so that it runs inside, and returns what clears up afterwards.
	Enclose(cmd *exec.Cmd, launch agent.Launch) (release func() error, err error)
	// Agent returns the agent inside a started jail.
	Agent(outer Process) (Process, error)
}

func (s *Session) enclose() error {
	if s.options.Jail == nil {
		return nil
	}
	release, err := s.options.Jail.Enclose(s.cmd, s.launch)
	if err == nil {
		s.cleanups = append(s.cleanups, release)
	}
	return err
}

func (s *Session) findEnclosedAgent() error {
	if s.options.Jail == nil {
		return nil
	}
	inner, err := s.options.Jail.Agent(s.process)
	if err == nil {
		s.process = inner
	}
	return err
}

package session

import (
	"context"
	"errors"
	"os"
	"time"

	"tyba/internal/agent"
	"tyba/internal/lang"
)

// requireGreeting stops an agent that has not loaded the hooks. It gives up when ctx ends.
func (s *Session) requireGreeting(ctx context.Context) {
	invocation, title := s.options.Invocation, s.options.Agent.Title()
	if invocation.GreetsWithin == 0 {
		return
	}
	select {
	case <-time.After(invocation.GreetsWithin):
	case <-ctx.Done():
	}
	settled := func() bool {
		state, _ := s.gate.State()
		return state.Greeted || ctx.Err() != nil
	}
	if settled() {
		return
	}
	// A dialog or a piped prompt comes before the greeting, and takes as long as it likes.
	if !invocation.Batch || stdinIsPipe() {
		err := s.options.Agent.Probe(ctx, s.launch)
		if err == nil || settled() {
			return
		}
		if !invocation.Batch && !errors.Is(err, agent.ErrNoHookRan) {
			s.gate.Notify(lang.Say("tyba could not confirm that {1} loads its hooks ({2}); while the session's status is “starting”, do not rely on the gate", title, err.Error()))
			return
		}
	}
	s.breached("", lang.Say("{1} sent no SessionStart within {2}, so it has not loaded tyba's hooks; run `tyba doctor` to find out why",
		title, invocation.GreetsWithin.String()))
}

func stdinIsPipe() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

package claude

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"tyba/internal/agent"
	"tyba/internal/agent/hookjson"
	"tyba/internal/channel"
	"tyba/internal/hook"
)

// Probe implements [agent.Agent]. A user's own settings have passed it at launch.
func (Agent) Probe(ctx context.Context, launch agent.Launch) error {
	return settings{}.probe(ctx, launch)
}

// probe has Claude Code start up with the settings and quit, and fails unless it ran tyba's hook.
func (s settings) probe(ctx context.Context, launch agent.Launch) error {
	launch.Socket = channel.Address(launch.SessionDir, "probe")
	listener, err := channel.Listen(launch.Socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	var greeted atomic.Bool
	go channel.Serve(listener, func(conn net.Conn, _ int) {
		if _, err := hook.ReadEvent(conn); err == nil {
			greeted.Store(true) // and without a reply, anything but a report is denied
		}
	})

	path := filepath.Join(launch.SessionDir, "probe.json")
	if err := s.dormant().write(path, launch); err != nil {
		return err
	}
	defer os.Remove(path)
	ctx, cancel := context.WithTimeout(ctx, agent.AnswerTimeout)
	defer cancel()
	// The person may not have trusted the folder yet, so nothing of the project's may start.
	cmd := launch.Command(ctx, "--settings", path, "--setting-sources", "", "--strict-mcp-config", "--init-only")
	cmd.Env = slices.Concat(cmd.Env, pinnedEnv(launch))
	out, err := cmd.CombinedOutput()
	switch {
	case greeted.Load():
		return nil
	case err != nil:
		return fmt.Errorf("%w: %.500s", err, out)
	}
	return agent.ErrNoHookRan
}

// dormant moves the user's hooks from the events of a trial start to one that
// it lacks, where they are checked all the same but do not run.
func (s settings) dormant() settings {
	s.Hooks = copyOf(s.Hooks)
	for _, event := range []string{"Setup", string(hookjson.SessionStart), string(hookjson.SessionEnd)} {
		s.Hooks[string(hookjson.PreToolUse)] = slices.Concat(s.Hooks[string(hookjson.PreToolUse)], s.Hooks[event])
		delete(s.Hooks, event)
	}
	return s
}

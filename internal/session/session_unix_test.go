//go:build unix

package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tyba/internal/agent"
	"tyba/internal/agent/codex"
	"tyba/internal/api"
	"tyba/internal/channel"
	"tyba/internal/hook"
	"tyba/internal/project"
	"tyba/internal/registry"
	"tyba/internal/risk"
	"tyba/internal/testkit"
)

// A session ends every process below its own, so these tests do not run in parallel.

// sleeper is an agent that never runs a hook.
type sleeper struct{ codex.Agent }

func (sleeper) Install(context.Context, agent.Launch) (args, env []string, err error) {
	return []string{"-c", "exec sleep 600"}, nil, nil
}

func openSleeper(t *testing.T, invocation agent.Invocation) (*Session, *registry.Registry) {
	t.Helper()
	dir, err := os.MkdirTemp("", "session") // t.TempDir can be too long for a socket
	testkit.Must(t, err)
	local, err := registry.Open(filepath.Join(dir, "run"), filepath.Join(dir, "tyba.db"))
	testkit.Must(t, err)
	s, err := Open(t.Context(), Options{
		Agent: sleeper{}, Program: agent.Program{Path: "/bin/sh", Dir: dir}, Invocation: invocation, Binary: "/bin/sh",
		Project: project.Find(dir), Classifier: risk.New(risk.Options{Dir: dir}), Registry: local,
	})
	testkit.Must(t, err)
	t.Cleanup(func() { _, _, _ = s.Close(), local.Close(), os.RemoveAll(dir) })
	return s, local
}

func TestABatchAgentThatDoesNotGreetIsStopped(t *testing.T) {
	s, _ := openSleeper(t, agent.Invocation{Batch: true, GreetsWithin: time.Millisecond})
	code, err := s.Run(Direct{})
	state, _ := s.Gate().State()
	if code != 137 || err == nil || state.Status != api.Failed || !strings.Contains(fmt.Sprint(err, state.Notices), "sent no SessionStart") {
		t.Errorf("exit code %d, error %v, state %+v", code, err, state)
	}
}

func TestStalledPeersHoldUpNobodyAndLeaveNothing(t *testing.T) {
	s, local := openSleeper(t, agent.Invocation{})
	// The reaper of orphans lasts as long as the process.
	before := []goleak.Option{goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("tyba/internal/proc.reapOrphans")}
	ctx, stopWatching := context.WithCancel(t.Context())
	snapshots, err := local.Watch(ctx)
	testkit.Must(t, err)
	var running sync.WaitGroup
	running.Go(func() { _, _ = s.Run(Direct{}) })
	for len((<-snapshots).Sessions) == 0 {
	}

	// A hook that stops halfway through its event, and an inbox that reads nothing.
	for address, said := range map[string]string{s.launch.Socket: "tyba\x01E\x00\x00\x01\x00{", channel.Address(s.slot.Dir(), "control"): `{"op":"watch"}`} {
		stalled, err := channel.Dial(ctx, address)
		testkit.Must(t, err)
		defer stalled.Close()
		_, err = fmt.Fprintln(stalled, said)
		testkit.Must(t, err)
	}
	// Together these requests are larger than a socket's buffer.
	event := `{"hook_event_name":"PreToolUse","tool_name":"mcp__notes__add","tool_input":{"text":"` + strings.Repeat("x", 100<<10) + `"}}`
	for range 10 {
		running.Go(func() {
			if reply, err := hook.Ask(s.launch.Socket, []byte(event)); err != nil || !reply.Pass {
				t.Errorf("an approved call got %+v, %v", reply, err)
			}
		})
	}
	snapshot := <-snapshots
	for len(snapshot.Pending) < 10 {
		snapshot = <-snapshots
	}
	for _, request := range snapshot.Pending {
		testkit.Must(t, testkit.ErrorOf(local.Answer(ctx, request.Session, request.ID, api.Answer{Allow: true})))
	}

	testkit.Must(t, local.Stop(ctx, s.ID()))
	running.Wait()
	testkit.Must(t, s.Close())
	stopWatching()
	goleak.VerifyNone(t, before...)
}

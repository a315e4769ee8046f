package registry

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"

	"tyba/internal/api"
	"tyba/internal/channel"
	"tyba/internal/control"
	"tyba/internal/testkit"
)

type silent struct {
	control.Backend
	session api.Session
}

func (s silent) State() (control.State, <-chan struct{}) {
	return control.State{Session: s.session}, nil
}

func scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "tyba-") // a socket's path must be short
	testkit.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func openAt(t *testing.T, dir, database string) *Registry {
	t.Helper()
	local, err := Open(filepath.Join(dir, "run"), filepath.Join(dir, database))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = local.Close() })
	return local
}

func announce(t *testing.T, local *Registry, agent string) *Slot {
	t.Helper()
	slot, err := local.Reserve(true)
	testkit.Must(t, err)
	session := slot.Describe()
	session.Agent, session.Status = agent, api.Idle
	testkit.Must(t, slot.Serve(silent{session: session}))
	return slot
}

func TestASessionThatIsEndingIsNotTakenForSuspended(t *testing.T) {
	local := openAt(t, scratch(t), "tyba.db")
	slot := announce(t, local, "claude")

	// A client that has been greeted and says nothing draws the ending out.
	dial := func() (net.Conn, error) { return channel.Dial(t.Context(), slot.place.control()) }
	stalled, err := dial()
	testkit.Must(t, err)
	_, err = stalled.Read(make([]byte, 1))
	testkit.Must(t, err)
	released := make(chan error)
	go func() { released <- slot.Release() }()
	testkit.Await(t, "the channel to close", func() bool {
		conn, err := dial()
		if err == nil {
			_ = conn.Close()
		}
		return err != nil
	})

	if snapshot, err := local.Snapshot(t.Context()); err != nil || len(snapshot.Sessions) > 0 {
		t.Errorf("the sessions are %+v (%v)", snapshot.Sessions, err)
	}
	_ = stalled.Close()
	testkit.Must(t, <-released)
}

func TestAWatchFollowsANewSessionWithAnEndedOnesID(t *testing.T) {
	dir := scratch(t)
	local := openAt(t, dir, "tyba.db")
	ctx, cancel := context.WithTimeout(t.Context(), linger/2)
	defer cancel()
	snapshots, err := local.Watch(ctx)
	testkit.Must(t, err)
	await := func(agent string, status api.Status) {
		t.Helper()
		for s := range snapshots {
			if len(s.Sessions) == 1 && s.Sessions[0].ID == "s1" && s.Sessions[0].Agent == agent && s.Sessions[0].Status == status {
				return
			}
		}
		t.Fatalf("%s was never %s", agent, status)
	}

	first := announce(t, local, "claude")
	await("claude", api.Idle)
	testkit.Must(t, first.Release())
	await("claude", api.Failed)
	second := announce(t, openAt(t, dir, "another.db"), "codex")
	await("codex", api.Idle)
	testkit.Must(t, second.Release())
}

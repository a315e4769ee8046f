package control

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"tyba/internal/channel"
	"tyba/internal/testkit"
)

type silent struct {
	Backend
	session Session
}

func (s silent) State() (State, <-chan struct{}) { return State{Session: s.session}, nil }

func TestASessionThatIsEndingIsNotTakenForSuspended(t *testing.T) {
	dir, err := os.MkdirTemp("", "tyba-") // a socket's path must be short
	testkit.Must(t, err)
	defer os.RemoveAll(dir)
	local, err := Open(filepath.Join(dir, "run"), filepath.Join(dir, "tyba.db"))
	testkit.Must(t, err)
	defer local.Close()
	slot, err := local.Reserve(true)
	testkit.Must(t, err)
	testkit.Must(t, slot.Serve(silent{session: slot.Describe()}))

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

package registry

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"tyba/internal/proc"
	"tyba/internal/store"
	"tyba/internal/testkit"
)

// The first release does not record a session's host.
func TestAReleasedSessionWithoutFilesHereIsKeptWhileItMayRun(t *testing.T) {
	dir := scratch(t)
	database := filepath.Join(dir, "tyba.db")
	elsewhere, err := store.Open(database)
	testkit.Must(t, err)
	_, err = elsewhere.BeginSession(store.Session{Runtime: filepath.Join(dir, "run"), Process: proc.ID{PID: os.Getpid(), Start: -1}})
	testkit.Must(t, err)
	_ = os.RemoveAll(database + "-sessions") // Windows does not let it go until the store is closed
	local := openAt(t, dir, "tyba.db")
	left := func() int {
		testkit.Must(t, local.Sweep(t.Context()))
		sessions, err := local.Store().Sessions()
		testkit.Must(t, err)
		return len(sessions)
	}
	if runtime.GOOS != "windows" && left() != 1 {
		t.Error("it was swept while it had the database open")
	}
	testkit.Must(t, errors.Join(elsewhere.Close(), os.RemoveAll(database+"-sessions")))
	if left() != 0 {
		t.Error("it was kept after it had gone")
	}
	testkit.Must(t, openAt(t, dir, "tyba.db").Store().CheckWritable()) // the sweep holds no lock
}

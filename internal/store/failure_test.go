package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"tyba/internal/testkit"
)

func hasRemedy(t *testing.T, err error, want string) {
	t.Helper()
	if _, remedy, _ := strings.Cut(fmt.Sprint(err), "\n"); !strings.Contains(remedy, want) {
		t.Errorf("got %v, want the remedy %q", err, want)
	}
}

func TestAFullDiskNamesItsRemedyAndPasses(t *testing.T) {
	s, call := openAt(t, scratchPath(t)), someCall
	call.Summary = strings.Repeat("x", pageSize)
	testkit.Must(t, s.exec("PRAGMA max_page_count = 1"))
	hasRemedy(t, testkit.ErrorOf(s.Record(call, allowed)), "free some space")
	_, err := s.Ask(call)
	hasRemedy(t, err, "free some space")

	testkit.Must(t, s.exec("PRAGMA max_page_count = 1000"))
	testkit.Must(t, testkit.ErrorOf(s.Record(call, allowed)))
}

func TestALockNamesItsRemedyAndPasses(t *testing.T) {
	path := scratchPath(t)
	s := openAt(t, path)
	testkit.Must(t, s.exec("PRAGMA "+waitForLocks(0)))
	testkit.Must(t, openAt(t, path).write(func(*sql.Tx) error {
		hasRemedy(t, testkit.ErrorOf(s.Record(someCall, allowed)), "resume or end that process")
		hasRemedy(t, s.CheckWritable(), "resume or end that process")
		return Verify(t.Context(), path) // a lock is no damage
	}))
	testkit.Must(t, testkit.ErrorOf(s.Record(someCall, allowed)))
}

func TestAReadOnlyFileOrDirectoryNamesItsRemedy(t *testing.T) {
	if runtime.GOOS == "windows" || os.Geteuid() == 0 {
		t.Skip("modes do not bind here; e2e has a read-only mount")
	}
	for _, name := range []string{"tyba.db", "."} {
		path := scratchPath(t)
		testkit.Must(t, use(path))
		target := filepath.Join(filepath.Dir(path), name)
		testkit.Must(t, os.Chmod(target, 0o500))
		hasRemedy(t, use(path), "chmod")
		testkit.Must(t, os.Chmod(target, 0o700))
	}
}

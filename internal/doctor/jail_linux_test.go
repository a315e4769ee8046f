package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/needs"
)

func TestTheJailCheck(t *testing.T) {
	genuine, hollow := filepath.Dir(needs.Program(t, "bwrap")), t.TempDir()
	const confinesNothing = `#!/bin/sh
		while [ $# -gt 0 ]; do word=$1; shift; [ "$word" != -- ] || exec "$@"; done`
	if err := os.WriteFile(filepath.Join(hollow, "bwrap"), []byte(confinesNothing), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path     string
		required bool
		status   Status
		message  string
	}{
		{genuine + ":/usr/bin:/bin", false, OK, "could neither read"},
		{hollow + ":/usr/bin:/bin", false, Failure, "read a key"},
		{"", false, Skipped, "no bwrap"},
		{"", true, Failure, "no session can start"},
	} {
		t.Setenv("PATH", c.path)
		if got := Jail(c.required).Run(t.Context())[0]; got.Status != c.status || !strings.Contains(got.Message, c.message) {
			t.Errorf("with PATH=%s: %+v", c.path, got)
		}
	}
}

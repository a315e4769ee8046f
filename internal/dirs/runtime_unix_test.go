//go:build unix

package dirs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/channel"
	"tyba/internal/dirs"
)

func TestEverySocketFitsThePathLimitOfMacOS(t *testing.T) {
	const limit = 103 // and a final NUL
	seen := map[string]bool{}
	for _, variable := range []string{"XDG_RUNTIME_DIR", "TMPDIR"} {
		t.Setenv("XDG_RUNTIME_DIR", "")
		for length := 1; length < 300; length++ {
			base := "/" + strings.Repeat("x", length)
			t.Setenv(variable, base)
			runtime := dirs.Runtime()
			if socket := channel.Address(filepath.Join(runtime, "s1234567890"), "control"); len(socket) > limit {
				t.Fatalf("%s has %d bytes", socket, len(socket))
			}
			if seen[runtime] || runtime != dirs.Runtime() {
				t.Fatalf("%s is not the one directory of %s=%s alone", runtime, variable, base)
			}
			seen[runtime] = true
			// The temp directory of macOS has 49 bytes.
			if length < 60 && filepath.Dir(runtime) != base {
				t.Fatalf("%s moved to %s, though it fits", base, runtime)
			}
		}
	}
}

func TestAPrivateDirectoryIsClosedToOthersAndNeverALink(t *testing.T) {
	open, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(open, link); err != nil {
		t.Fatal(err)
	}
	if err := dirs.MakePrivate(link); err == nil {
		t.Error("a link was taken for a private directory")
	}
	if err := os.Chmod(open, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := dirs.MakePrivate(open); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(open); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v, %v", info, err)
	}
}

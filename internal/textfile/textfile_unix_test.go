//go:build unix

package textfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"tyba/internal/testkit"
)

func TestOnlyFilesAreRead(t *testing.T) {
	dir := t.TempDir()
	pipe, link := filepath.Join(dir, "pipe"), filepath.Join(dir, "settings.json")
	testkit.Must(t, syscall.Mkfifo(pipe, 0o600))
	testkit.Must(t, os.Symlink(pipe, link))
	for _, path := range []string{pipe, link, dir, "/dev/zero"} {
		if _, err := Read(path); err == nil || err.Error() != path+" is not a regular file" {
			t.Errorf("%s: %v", path, err)
		}
	}
	if text, err := Read(os.DevNull); err != nil || len(text) > 0 {
		t.Errorf("the null device has %q (%v)", text, err)
	}
}

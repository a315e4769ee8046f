//go:build unix

package safefile

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tyba/internal/testkit"
)

func TestOnlyFilesAreReadText(t *testing.T) {
	dir := t.TempDir()
	pipe, link := filepath.Join(dir, "pipe"), filepath.Join(dir, "settings.json")
	testkit.Must(t, syscall.Mkfifo(pipe, 0o600))
	testkit.Must(t, os.Symlink(pipe, link))
	for path, kind := range map[string]string{pipe: "a pipe", link: "a pipe", dir: "a directory", "/dev/zero": "a device or a socket"} {
		if _, err := ReadText(path); err == nil || err.Error() != path+" is "+kind+", not a regular file" {
			t.Errorf("%s: %v", path, err)
		}
	}
	if text, err := ReadText(os.DevNull); err != nil || len(text) > 0 {
		t.Errorf("the null device has %q (%v)", text, err)
	}
}

func TestLimitsAndLinks(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "inner", "link")
	testkit.Write(t, file, strings.Repeat("x", 1<<10+1))
	testkit.Must(t, os.Mkdir(filepath.Dir(link), 0o700))
	testkit.Must(t, os.Symlink(file, link))
	if data, err := Read(link, 1<<10+1); err != nil || len(data) != 1<<10+1 {
		t.Errorf("a file at the limit: %d bytes, %v", len(data), err)
	}
	if _, err := Read(file, 1<<10); err == nil || !strings.Contains(err.Error(), "limit of 1.0 KiB") {
		t.Errorf("a file over the limit: %v", err)
	}
	if _, err := ReadNoLink(link, 1<<20); err == nil || !strings.Contains(err.Error(), "a symbolic link") {
		t.Errorf("a link: %v", err)
	}
	inner, err := os.OpenRoot(filepath.Dir(link))
	testkit.Must(t, err)
	defer inner.Close()
	if _, err := ReadIn(inner, "link", 1<<20); err == nil {
		t.Error("a link led out of the root")
	}
}

// Package dirs says where tyba keeps its files.
package dirs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/adrg/xdg"
)

// maxRuntimePath leaves room for a session's directory and socket name within
// the 104 bytes that macOS allows a socket's path.
const maxRuntimePath = 104 - len("/s1234567890/control\x00")

// State returns the directory of the database.
func State() string { return filepath.Join(xdg.StateHome, "tyba") }

// Database returns the path of the database.
func Database() string { return filepath.Join(State(), "tyba.db") }

// Jails returns the directory of the jails' private files.
func Jails() string { return filepath.Join(State(), "jail") }

// Config returns the directory of the user's settings.
func Config() string { return filepath.Join(xdg.ConfigHome, "tyba") }

// Runtime returns the directory of the sessions' channels, which [MakePrivate] creates.
func Runtime() string {
	name := fmt.Sprintf("tyba-%d", os.Getuid())
	dir := filepath.Join(os.TempDir(), name)
	if base := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(base) {
		dir = filepath.Join(base, "tyba")
	}
	if len(dir) <= maxRuntimePath || runtime.GOOS == "windows" {
		return dir
	}
	// Named after the place it stands in for, so that every command finds the same one.
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("/tmp/%s-%x", name, sum[:6])
}

// MakePrivate creates dir for this user alone. In a shared temp directory
// someone else may have been there first, so an existing one is checked.
func MakePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || !ownedByUser(info) {
		return fmt.Errorf("%s is not a directory of your own: remove it, or point XDG_RUNTIME_DIR elsewhere", dir)
	}
	if info.Mode().Perm() == 0o700 {
		return nil
	}
	return os.Chmod(dir, 0o700)
}

// Binary returns the path by which hooks run this program. The name that it was
// started by is preferred to the file behind it, which an upgrade may remove.
func Binary() (string, error) {
	file, err := os.Executable()
	if err != nil {
		return "", err
	}
	if name, err := exec.LookPath(os.Args[0]); err == nil && filepath.IsAbs(name) && sameFile(name, file) {
		return name, nil
	}
	return file, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

//go:build unix

package dirs

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxRuntimePath leaves room for a session's directory and socket name within
// the 104 bytes that macOS allows a socket's path.
const maxRuntimePath = 104 - len("/s1234567890/control\x00")

func defaultRuntime() string { return filepath.Join(os.TempDir(), userDirName()) }

func userDirName() string { return fmt.Sprintf("tyba-%d", os.Getuid()) }

// fitChannels returns dir, or a short stand-in if the paths of sockets in it would be too long.
func fitChannels(dir string) string {
	if len(dir) <= maxRuntimePath {
		return dir
	}
	// Named after the place it stands in for, so that every command finds the same one.
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("/tmp/%s-%x", userDirName(), sum[:6])
}

func ownedByUser(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func shutOutOthers(dir string, info fs.FileInfo) error {
	if info.Mode().Perm() == 0o700 {
		return nil
	}
	return os.Chmod(dir, 0o700)
}

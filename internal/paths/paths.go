// Package paths has what path/filepath lacks.
package paths

import "path/filepath"

// Absolute returns the path that a program working in dir would mean. An absolute one is not
// cleaned, since a ".." after a link does not lead back.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

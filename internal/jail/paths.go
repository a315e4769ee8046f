package jail

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tyba/internal/paths"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// entries returns the paths in a directory, if it is one.
func entries(dir string) (all []string) {
	found, _ := os.ReadDir(dir)
	for _, entry := range found {
		all = append(all, filepath.Join(dir, entry.Name()))
	}
	return all
}

// subdirectories leaves out links, which could lead in a circle.
func subdirectories(dir string) []string {
	return slices.DeleteFunc(entries(resolved(dir)), func(path string) bool { return resolved(path) != path || !isDir(path) })
}

// matches returns the paths in dir whose names match a well-formed pattern.
func matches(dir, pattern string) []string {
	return slices.DeleteFunc(entries(dir), func(path string) bool {
		matched, _ := filepath.Match(pattern, filepath.Base(path))
		return !matched
	})
}

func resolved(path string) string {
	end, _ := paths.Resolve(path)
	return end
}

// createFile makes a file and its directory, unless there is one.
func createFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

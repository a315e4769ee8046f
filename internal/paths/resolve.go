package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// A Link is a symbolic link.
type Link struct{ Path, Target string }

// Resolve follows the links in an absolute path, which need not exist, and returns them too.
func Resolve(path string) (end string, trail []Link) {
	const maxLinks = 40 // as in Linux
	end, rest := splitRoot(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(end, name)
		target, err := os.Readlink(next)
		if err != nil || len(trail) == maxLinks {
			end = next
			continue
		}
		trail = append(trail, Link{next, target})
		if filepath.IsAbs(target) {
			end, target = splitRoot(target)
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return end, trail
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.ToSlash(path[len(volume):])
}

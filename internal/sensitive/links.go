package sensitive

import (
	"io/fs"
	"os"
	"path/filepath"

	"tyba/internal/paths"
)

// Behind returns where the files at these paths really are, and the links on the way there. Dotfile
// managers link single files too, so it also follows the links that are up to depth levels inside a directory.
func Behind(depth int, files ...string) (targets, links []string) {
	for _, file := range files {
		target, trail := paths.Resolve(file)
		targets = append(targets, target)
		for _, inner := range linksBelow(target, depth) {
			innerTarget, innerTrail := paths.Resolve(inner)
			targets, trail = append(targets, innerTarget), append(trail, innerTrail...)
		}
		for _, link := range trail {
			links = append(links, link.Path)
		}
	}
	return targets, links
}

// linksBelow goes level by level, so that a large cache among the settings uses up the limit last.
func linksBelow(dir string, depth int) (links []string) {
	const maxDirs = 64
	level, listed := []string{dir}, 0
	for range depth {
		var next []string
		for _, dir := range level[:min(len(level), maxDirs-listed)] {
			listed++
			for _, entry := range entries(dir) {
				switch path := filepath.Join(dir, entry.Name()); {
				case entry.Type() == fs.ModeSymlink:
					links = append(links, path)
				case entry.IsDir() && entry.Name() != "node_modules":
					next = append(next, path)
				}
			}
		}
		level = next
	}
	return links
}

func entries(dir string) []fs.DirEntry {
	found, _ := os.ReadDir(dir) // a file, or a missing directory, has none
	return found
}

// LinkedSecrets returns the links in a directory that have a secret's name.
func LinkedSecrets(dir string) (links []string) {
	for _, entry := range entries(dir) {
		if entry.Type() == fs.ModeSymlink && IsSecretName(entry.Name()) {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}

// Package patch finds the files that a patch changes.
package patch

import (
	"strings"

	"tyba/internal/risk/effect"
)

// Codex returns the changes in a patch for Codex's apply_patch, with paths as the patch gives them.
func Codex(text string) (changes []effect.Effect) {
	for line := range strings.Lines(text) {
		// Codex accepts white space around its markers.
		marker, file, _ := strings.Cut(strings.TrimSpace(line), ":")
		change := effect.Effect{Kind: effect.Write, Path: strings.TrimSpace(file)}
		switch marker {
		case "*** Delete File":
			change.Kind, change.Reach = effect.Delete, effect.Entry
		case "*** Add File", "*** Update File", "*** Move to":
		default:
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// Unified returns the files in a unified diff, without their first directory if
// strip is set. It is plain if it changes the text of these files and nothing else.
func Unified(text string, strip bool) (files []string, plain bool) {
	plain = true
	for line := range strings.Lines(text) {
		switch word, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " "); word {
		case "---", "+++":
			file, _, _ := strings.Cut(rest, "\t")
			plain = plain && !strings.ContainsAny(file, `" `)
			if file == "/dev/null" {
				continue
			}
			if _, below, found := strings.Cut(file, "/"); strip && found {
				file = below
			}
			files = append(files, file)
		case "rename", "copy", "GIT", "***", "Index:", "old", "deleted":
			plain = false
		case "new":
			plain = plain && rest == "file mode 100644"
		}
	}
	return files, plain && len(files) > 0
}

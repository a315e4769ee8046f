// Package preview shows a person what a tool call would do: the diff of an edit, or else its arguments.
package preview

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tyba/internal/display"
	"tyba/internal/safefile"
	"tyba/internal/tool"
)

const (
	// maxShown is the most that is shown of a diff or of arguments.
	maxShown = 1 << 20
	// maxCompared is the size of the largest file that is compared line by line.
	maxCompared = 1 << 20
)

// Diff returns the change that a call would make to files, or "" if it is no edit.
// Locate says where the file is that the agent has at a path, from a directory.
func Diff(call tool.Call, locate func(dir, path string) string) string {
	var diff strings.Builder
	for _, action := range call.Actions {
		switch a := action.(type) {
		case tool.Patch:
			diff.WriteString(a.Text)
		case tool.Write:
			diff.WriteString(writeDiff(locate(call.Cwd, a.Path), a))
		case tool.Edit:
			diff.WriteString(editDiff(locate(call.Cwd, a.Path), a.Path, a.Replacements))
		}
	}
	return limit(diff.String())
}

// Arguments returns a call's input, indented.
func Arguments(call tool.Call) string {
	var indented bytes.Buffer
	if len(call.Input) > maxShown || json.Indent(&indented, call.Input, "", "  ") != nil {
		return limit(string(call.Input))
	}
	return limit(indented.String())
}

func writeDiff(file string, change tool.Write) string {
	old, err := read(file)
	isNew := errors.Is(err, fs.ErrNotExist)
	if (err == nil || isNew) && len(change.Content) <= maxCompared {
		return udiff.Unified(change.Path, change.Path, old, change.Content)
	}
	hunk := "replaces the whole file"
	if isNew {
		hunk = "the whole file"
	}
	added := strings.ReplaceAll(strings.TrimSuffix(change.Content, "\n"), "\n", "\n+")
	return fmt.Sprintf("--- %s\n+++ %[1]s\n@@ %s @@\n+%s\n", change.Path, hunk, added)
}

// editDiff shows the edits in their place in the file, or by themselves if they cannot be placed.
func editDiff(file, path string, edits []tool.Replacement) string {
	old, err := read(file)
	edited, found := old, err == nil
	for _, e := range edits {
		count := 1
		if e.All {
			count = strings.Count(edited, e.Old)
		}
		found = found && e.Old != "" && strings.Contains(edited, e.Old) && count*len(e.New) <= maxCompared
		if found {
			edited = strings.Replace(edited, e.Old, e.New, count)
		}
	}
	if found {
		return udiff.Unified(path, path, old, edited)
	}
	var diffs strings.Builder
	for _, e := range edits {
		diffs.WriteString(udiff.Unified(path, path, limit(e.Old)+"\n", limit(e.New)+"\n"))
	}
	return diffs.String()
}

// read returns a file that is small enough to compare.
func read(file string) (string, error) {
	data, err := safefile.Read(file, maxCompared)
	return string(data), err
}

func limit(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return fmt.Sprintf("%s\n[%d more bytes are not shown]\n", display.Clip(text, maxShown), len(text)-maxShown)
}

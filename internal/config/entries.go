package config

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"tyba/internal/git"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/shell"
)

var (
	branchEntry  = entryKind{git.IsBranchGlob, typographic, `give one branch an entry, without its remote, such as "main" or "release/*"`}
	pathEntry    = entryKind{isPath, invisible, "give a path or a glob, with no variable; write ~ for your home directory"}
	toolEntry    = entryKind{isTool, typographic, `give a tool's name or a glob, such as "WebFetch" or "mcp__github__merge*"`}
	commandEntry = entryKind{isCommand, typographicUnquoted,
		`give a program and its first arguments, such as "terraform apply", with no variable, pipe or redirection`}
)

// An entryKind says what the entries of a list must look like.
type entryKind struct {
	wellFormed func(entry string) bool
	// stray returns a character that the user cannot have meant, or "".
	stray  func(entry string) string
	remedy string
}

func (k entryKind) check(key, entry string) error {
	switch stray := []rune(k.stray(entry)); {
	case strings.ContainsRune(entry, utf8.RuneError):
		return fmt.Errorf("%s: %.100q has an unreadable character: save the file as UTF-8", key, entry)
	case len(stray) > 0:
		return fmt.Errorf("%s: %.100q would match nothing: it has %#U, so type it again in plain characters", key, entry, stray[0])
	case strings.TrimSpace(entry) == "" || !k.wellFormed(entry):
		return fmt.Errorf("%s: %.100q would match nothing: %s", key, entry, k.remedy)
	}
	return nil
}

// invisible finds a character that text picks up when it is copied, such as a space of no width.
func invisible(entry string) string {
	return regexp.MustCompile(`[^\P{Cf}\x{200C}\x{200D}]`).FindString(entry)
}

// typographic also finds the spaces, dashes and quotes that web pages and word processors put in place of plain ones.
func typographic(entry string) string {
	return regexp.MustCompile(`[^\P{Zs} ]|[^\P{Pd}-]|[\p{Cf}\p{Pi}\p{Pf}−…]`).FindString(entry)
}

// typographicUnquoted passes over quoted words, since the names of files do have such characters.
func typographicUnquoted(entry string) string {
	return cmp.Or(invisible(entry), typographic(regexp.MustCompile(`"[^"]*"|'[^']*'`).ReplaceAllString(entry, "")))
}

func isPath(glob string) bool {
	return doublestar.ValidatePathPattern(glob) && glob == strings.TrimSpace(glob) && !regexp.MustCompile(`^([$%]|~[^/])`).MatchString(glob)
}

func isCommand(prefix string) bool {
	words, err := shell.Fields(prefix, func(string) string { return "" })
	return err == nil && len(words) > 0 && !strings.Contains(words[0], "=") && !strings.Contains(prefix, "$")
}

func isTool(glob string) bool {
	_, err := path.Match(glob, "")
	return err == nil && regexp.MustCompile(`^[\w.*?\[\]-]+$`).MatchString(glob)
}

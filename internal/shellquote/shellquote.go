// Package shellquote writes words so that a POSIX shell reads them back unchanged.
package shellquote

import (
	"slices"
	"strings"
)

// Word quotes one word.
func Word(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// Join returns the command line of these words. It quotes only where it must, so assignments stay assignments.
func Join(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n'\"\\$`|&;<>(){}[]*?~#!") {
			quoted[i] = Word(word)
		}
	}
	return strings.Join(quoted, " ")
}

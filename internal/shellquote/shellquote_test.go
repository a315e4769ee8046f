package shellquote

import (
	"slices"
	"testing"

	"mvdan.cc/sh/v3/shell"
)

func TestWordsAreReadBackUnchanged(t *testing.T) {
	words := []string{"plain", "", "two words", "it's", `"$HOME"`, "`id`", "a\nb", `\`, "~", "{a,b}", "#", "zoë", "a;b&c|d"}
	for _, line := range []string{Join(words...), Word(words[0]) + " " + Join(words[1:]...)} {
		if got, err := shell.Fields(line, func(string) string { return "expanded" }); err != nil || !slices.Equal(got, words) {
			t.Errorf("%s is read as %q (%v)", line, got, err)
		}
	}
}

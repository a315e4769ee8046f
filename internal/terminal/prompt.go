package terminal

import (
	"strings"
	"unicode"
)

// Pasteable returns text as it may be pasted: without escape sequences or control
// characters, but for line feeds and tabs. Nothing in it can end a bracketed paste.
func Pasteable(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(text, "\uFFFD"))
	var out strings.Builder
	for piece := range pieces([]byte(text)) {
		// Colour codes go whole. Any other sequence loses only its escape, in case it was text.
		if _, _, ok := controlSequence(piece); ok {
			continue
		}
		out.WriteString(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return -1
			}
			return r
		}, string(piece)))
	}
	return out.String()
}

func bracketed(text string) []byte { return []byte(pasteStart + Pasteable(text) + pasteEnd) }

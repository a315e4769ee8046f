// Package lang holds the sentences that tyba shows in the user's language.
package lang

import (
	"strconv"
	"strings"
)

// A Phrase is an English sentence whose arguments are kept apart from it, so
// that it can travel to a front end and be translated there.
type Phrase struct {
	// Format names its arguments {1}, {2} and so on, and is the key of its translations.
	Format string   `json:"format"`
	Args   []string `json:"args,omitempty"`
}

// Say returns a phrase. The format must be a constant; what varies goes in args.
func Say(format string, args ...string) Phrase {
	return Phrase{Format: format, Args: args}
}

// IsZero reports whether the phrase says nothing.
func (p Phrase) IsZero() bool { return p.Format == "" }

// String returns the phrase in English.
func (p Phrase) String() string {
	if len(p.Args) == 0 {
		return p.Format
	}
	pairs := make([]string, 0, 2*len(p.Args))
	for i, arg := range p.Args {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", arg)
	}
	return strings.NewReplacer(pairs...).Replace(p.Format)
}

// English renders each phrase in English. The result is never nil.
func English(phrases []Phrase) []string {
	lines := make([]string, len(phrases))
	for i, phrase := range phrases {
		lines[i] = phrase.String()
	}
	return lines
}

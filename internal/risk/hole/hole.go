// Package hole marks the parts of a word that are only known when a command runs.
// A hole is a Unicode noncharacter inside an ordinary string, so partly known
// words are joined, split and matched like any others.
package hole

import "strings"

// The holes, by what is known about the text that they stand for.
const (
	Any     = "\uFDD0" // nothing: it may be a flag, a path or a secret
	Number  = "\uFDD1" // digits
	Token   = "\uFDD2" // letters and digits, such as a commit hash
	Listed  = "\uFDD3" // paths below the directory before it, whose names match the glob after it
	Files   = "\uFDD4" // like Listed, without symbolic links
	Tracked = "\uFDD5" // like Listed, with only the links that git tracks

	// Numbered is a line that starts with its number, as grep -n prints it.
	Numbered = Number + ":" + Any + "\n"

	listings = Listed + Files + Tracked
	all      = Any + Number + Token + listings
	prefix   = "\xef\xb7" // shared by the encodings of all holes
)

// Index returns the position of the first hole in word, or -1.
func Index(word string) int {
	if !strings.Contains(word, prefix) {
		return -1
	}
	return strings.IndexAny(word, all)
}

// In reports whether word has a hole.
func In(word string) bool { return Index(word) >= 0 }

// Wild reports whether part of word could be anything at all.
func Wild(word string) bool { return strings.Contains(word, Any) }

// Many reports whether word stands for the paths of a listing.
func Many(word string) bool { return In(word) && strings.ContainsAny(word, listings) }

// Fill replaces every hole in word.
func Fill(word, with string) string {
	at := Index(word)
	if at < 0 {
		return word
	}
	var filled strings.Builder
	for ; at >= 0; at = Index(word) {
		filled.WriteString(word[:at] + with)
		word = word[at+len(Any):]
	}
	return filled.String() + word
}

// Show returns word as a person should see it.
func Show(word string) string { return Fill(word, "…") }

// Foreign admits text from outside, in which nothing may pose as a harmless hole.
func Foreign(text string) string { return Fill(text, Any) }

// Numeric reports whether word is sure to be a run of digits.
func Numeric(word string) bool { return word != "" && strings.Trim(word, "0123456789"+Number) == "" }

// Listing takes apart a word for which [Many] holds.
func Listing(word string) (dir, marker, glob string) {
	at := strings.IndexAny(word, listings)
	return word[:at], word[at : at+len(Listed)], word[at+len(Listed):]
}

// Vague reports whether word has a hole that stands for more than digits.
func Vague(word string) bool { return In(strings.ReplaceAll(word, Number, "")) }

// Open reports whether every line of text is a hole that may also come out empty: a number, a hash or a listing.
func Open(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !Many(line) && line != Number && line != Token && line+"\n" != Numbered {
			return false
		}
	}
	return true
}

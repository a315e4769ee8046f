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
	Listed  = "\uFDD3" // paths below a directory: see [List]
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

// List returns the line that stands for the paths below dir whose names match the glob, if there is one.
func List(dir, marker, glob string) string { return dir + marker + glob + marker + "\n" }

// Listing takes apart a word for which [Many] holds. The suffix is what was added to each path.
func Listing(word string) (dir, marker, glob, suffix string) {
	at := strings.IndexAny(word, listings)
	marker = word[at : at+len(Listed)]
	glob, suffix, _ = strings.Cut(word[at+len(marker):], marker)
	return word[:at], marker, glob, suffix
}

// Vague reports whether word has a hole that stands for more than digits.
func Vague(word string) bool { return In(strings.ReplaceAll(word, Number, "")) }

// Open reports whether every line of text is a hole that may also come out empty: a number, a hash or a listing.
func Open(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !Many(line) && line != Number && line != Token && line+"\n" != Numbered {
			return false
		}
	}
	return true
}

package environ

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tyba/internal/display"
)

// A Pattern is a variable's name, or a glob of names such as AWS_*.
type Pattern string

// ParsePattern checks a pattern that a person has written.
func ParsePattern(text string) (Pattern, error) {
	const maxLength = 256
	name := strings.TrimPrefix(strings.TrimSpace(text), "$")
	if before, _, found := strings.Cut(name, "="); found {
		return "", fmt.Errorf("%.256q has a value after it: give the name alone, and the value comes from your environment", before)
	}
	if len(name) > maxLength {
		return "", fmt.Errorf("%.40q… is longer than the limit of %d characters for a variable's name", name, maxLength)
	}
	foreign := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`,;/\"'$`, r) }
	if _, err := path.Match(name, ""); err != nil || name == "" || strings.ContainsFunc(name, foreign) {
		return "", fmt.Errorf("%q is neither a variable's name nor a glob such as AWS_*", text)
	}
	return Pattern(name), nil
}

// Matches reports whether the pattern covers the name. Case matters except on Windows.
func (p Pattern) Matches(name string) bool { return p.matches(name, runtime.GOOS == "windows") }

func (p Pattern) matches(name string, ignoreCase bool) bool {
	pattern := string(p)
	if ignoreCase {
		pattern, name = strings.ToUpper(pattern), strings.ToUpper(name)
	}
	if !p.IsGlob() {
		return pattern == name
	}
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}

// IsGlob reports whether the pattern can match more than one name.
func (p Pattern) IsGlob() bool { return strings.ContainsAny(string(p), "*?[") }

// Patterns returns the patterns in a list that is separated by white space.
func Patterns(list string) (patterns []Pattern) {
	for field := range strings.FieldsSeq(list) {
		patterns = append(patterns, Pattern(field))
	}
	return patterns
}

// listed reports whether a name, in whatever case, is in a list of patterns.
func listed(list, name string) bool {
	return slices.ContainsFunc(Patterns(list), func(p Pattern) bool { return p.matches(name, true) })
}

// Join lists names or patterns for a person to read.
func Join[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}

// Wrap lists names in lines that fit a narrow terminal when they are indented.
func Wrap[T ~string](names []T) string {
	const width = 72
	return ansi.Wordwrap(display.Line(Join(names)), width, "")
}

// ParsePatterns checks the patterns that a person wants passed.
func ParsePatterns(texts []string) (patterns []Pattern, err error) {
	for _, text := range texts {
		pattern, err := ParsePattern(text)
		if err != nil {
			return nil, err
		}
		if Reserved(string(pattern)) {
			return nil, fmt.Errorf("%s can never be passed: %s", pattern, WhyReserved)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// Package environ chooses the variables that an agent is given. It judges names, and never looks at values.
package environ

import (
	"slices"
	"strings"
)

// A Rule passes variables for one reason.
type Rule struct {
	Why      string
	Patterns []Pattern
	// Except is what the rule's patterns do not reach. Nil is nothing.
	Except func(p Pattern, name string) bool
}

func (r Rule) passes(name string) bool {
	return slices.ContainsFunc(r.Patterns, func(p Pattern) bool { return p.Matches(name) && (r.Except == nil || !r.Except(p, name)) })
}

// FromRepository is the rule of a repository's file, which reaches no loader or start-up variable.
func FromRepository(why string, patterns []Pattern) Rule {
	return Rule{Why: why, Patterns: patterns, Except: func(_ Pattern, name string) bool { return Sensitive(name) }}
}

// A Policy passes what any of its rules does, apart from what is [Reserved].
type Policy []Rule

// Why returns the reason of the first rule that passes the name, if one does.
func (p Policy) Why(name string) (why string, passes bool) {
	at := slices.IndexFunc(p, func(r Rule) bool { return r.passes(name) })
	if at < 0 || Reserved(name) {
		return "", false
	}
	return p[at].Why, true
}

// Filter splits an environment into the variables that pass, never nil, and the sorted names of those
// that do not. Reserved variables are in neither, since nobody has a choice about them.
func (p Policy) Filter(env []string) (passed, withheld []string) {
	passed = []string{} // to os/exec, nil is the whole environment
	for _, variable := range env {
		// Windows keeps each drive's directory under a name that begins with "=".
		name, _, _ := strings.Cut(variable, "=")
		if _, passes := p.Why(name); passes || name == "" {
			passed = append(passed, variable)
		} else if !Reserved(name) {
			withheld = append(withheld, name)
		}
	}
	slices.Sort(withheld)
	return passed, slices.Compact(withheld)
}

// Names returns the sorted names in an environment.
func Names(env []string) (names []string) {
	for _, variable := range env {
		if name, _, _ := strings.Cut(variable, "="); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

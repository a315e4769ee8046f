// Package grant names what a person can allow for good. One table, in kinds.go,
// parses, prints, covers and describes every grant. Names are typed by users
// and stored, so a name never changes its meaning.
package grant

import (
	"slices"
	"strings"

	"tyba/internal/lang"
	"tyba/internal/shellquote"
)

// A Grant is a kind, and for some kinds a subject such as a path or a command.
// Grants with the same name are equal. The zero value is no grant.
type Grant struct {
	kind          Kind
	subject, name string
	// shadowed is set for a program's grant whose plain name is that of a marked kind.
	shadowed bool
}

const (
	// programPrefix tells the program "clean" from the grant, as it tells a program from a function in a shell.
	programPrefix = "command "
	// mark begins no name that the first release could store.
	mark = "="
)

// New returns the grant of a kind whose subject is these words. It returns no grant if the
// name would be read back as another's: a program called "edit" must not borrow that grant.
func New(kind Kind, words ...string) Grant {
	subject := strings.Join(words, " ")
	g := parse(strings.Replace(kinds[kind].name, placeholder, subject, 1), kinds[kind].marked)
	if g.kind != kind || g.subject != subject || strings.ContainsAny(subject, "*\n") || g.borrowsName() {
		return Grant{}
	}
	return g
}

// Parse returns the grant of that name. A name that fits no other kind is a [Command],
// so whatever is stored can be listed and revoked.
func Parse(name string) Grant {
	if plain, found := strings.CutPrefix(name, programPrefix); found && parse(plain, false).shadowed {
		return parse(plain, false)
	}
	return parse(name, true)
}

func parse(name string, withMarked bool) Grant {
	shadowed := false
	for kind, row := range kinds {
		subject, fits := row.cut(name)
		g := Grant{kind: Kind(kind), subject: subject, name: name, shadowed: shadowed}
		switch {
		case fits && row.marked && !withMarked:
			shadowed = true
		case fits && (g.kind == Command || !g.borrowsName()):
			return g
		}
	}
	return Grant{}
}

// Stored returns the name as the database keeps it. There, "pr" has always meant a
// program of that name, and must not turn into a permission.
func (g Grant) Stored() string {
	if kinds[g.kind].marked {
		return mark + g.name
	}
	return g.name
}

// ParseStored undoes [Grant.Stored].
func ParseStored(stored string) Grant {
	name, marked := strings.CutPrefix(stored, mark)
	if g := parse(name, true); marked && kinds[g.kind].marked {
		return g
	}
	return parse(stored, false)
}

// borrowsName reports whether the grant is for a program whose name begins the name of another kind.
func (g Grant) borrowsName() bool {
	if !kinds[g.kind].program {
		return false
	}
	first, _, _ := strings.Cut(g.name, " ")
	return slices.ContainsFunc(kinds[:], func(other row) bool {
		word, _, _ := strings.Cut(other.name, " ")
		return !other.program && !other.marked && word == first
	})
}

// Kind returns the grant's kind.
func (g Grant) Kind() Kind { return g.kind }

// Subject returns the part of the name that varies within the kind, if there is one.
func (g Grant) Subject() string { return g.subject }

// String returns the grant's name.
func (g Grant) String() string {
	if g.shadowed {
		return programPrefix + g.name
	}
	return g.name
}

// IsBroad reports whether the grant stands for many narrow ones.
func (g Grant) IsBroad() bool { return g.kind == Project || g.kind == Scripts }

// IsStanding reports whether the grant is a standing permission, the only kind that passes a red call.
func (g Grant) IsStanding() bool {
	return g.kind == Push || g.kind == PullRequests || g.kind == Connect
}

// IsZero reports whether g is no grant.
func (g Grant) IsZero() bool { return g == Grant{} }

// Covers reports whether holding g allows an effect that needs the other grant.
func (g Grant) Covers(needed Grant) bool {
	if needed.IsZero() || kinds[needed.kind].marked && !kinds[g.kind].marked {
		return false
	}
	covers := kinds[g.kind].covers
	return g == needed || covers != nil && covers(g.subject, needed)
}

// Describe says in plain words what holding the grant allows.
func (g Grant) Describe() lang.Phrase {
	phrase := kinds[g.kind].allows
	switch {
	case g.kind == MCPTool:
		phrase.Args = []string{strings.Replace(g.subject, "__", ": ", 1)}
	case g.subject != "":
		phrase.Args = []string{g.subject}
	}
	return phrase
}

// MarshalText implements [encoding.TextMarshaler].
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (g *Grant) UnmarshalText(name []byte) error {
	*g = Parse(string(name))
	return nil
}

// Sorted returns the grants in order of name, without repeats.
func Sorted(grants []Grant) []Grant {
	byName := func(a, b Grant) int { return strings.Compare(a.String(), b.String()) }
	return slices.Compact(slices.SortedFunc(slices.Values(grants), byName))
}

// Join lists grants on one line.
func Join(grants []Grant) string {
	names := make([]string, len(grants))
	for i, g := range grants {
		names[i] = g.String()
	}
	return strings.Join(names, ", ")
}

// AddCommand returns the command line that stores the grants.
func AddCommand(grants ...Grant) string {
	words := []string{"tyba", "grants", "add"}
	for _, g := range grants {
		words = append(words, g.String())
	}
	return shellquote.Join(words...)
}

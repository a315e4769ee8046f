// Package grant names what a person can allow for good. One table, in kinds.go,
// parses, prints, covers and describes every grant. Names are typed by users
// and stored, so a name never changes its meaning.
package grant

import (
	"slices"
	"strings"

	"tyba/internal/lang"
)

// A Grant is a kind, and for some kinds a subject such as a path or a command.
// Grants with the same name are equal. The zero value is no grant.
type Grant struct {
	kind          Kind
	subject, name string
}

// New returns the grant of a kind whose subject is these words. It returns no grant if the
// name would be read back as another's: a program called "edit" must not borrow that grant.
func New(kind Kind, words ...string) Grant {
	subject := strings.Join(words, " ")
	g := Parse(strings.Replace(kinds[kind].name, placeholder, subject, 1))
	if g.kind != kind || g.subject != subject || strings.ContainsAny(subject, "*\n") || g.borrowsName() {
		return Grant{}
	}
	return g
}

// Parse returns the grant of that name. A name that fits no other kind is a [Command],
// so whatever is stored can be listed and revoked.
func Parse(name string) Grant {
	for kind, row := range kinds {
		subject, fits := row.cut(name)
		g := Grant{kind: Kind(kind), subject: subject, name: name}
		if fits && (g.kind == Command || !g.borrowsName()) {
			return g
		}
	}
	return Grant{}
}

// borrowsName reports whether the grant is for a program whose name begins the name of another kind.
func (g Grant) borrowsName() bool {
	if !kinds[g.kind].program {
		return false
	}
	first, _, _ := strings.Cut(g.name, " ")
	return slices.ContainsFunc(kinds[:], func(other row) bool {
		word, _, _ := strings.Cut(other.name, " ")
		return !other.program && word == first
	})
}

// Kind returns the grant's kind.
func (g Grant) Kind() Kind { return g.kind }

// Subject returns the part of the name that varies within the kind, if there is one.
func (g Grant) Subject() string { return g.subject }

// String returns the grant's name.
func (g Grant) String() string { return g.name }

// IsZero reports whether g is no grant.
func (g Grant) IsZero() bool { return g == Grant{} }

// Covers reports whether holding g allows an effect that needs the other grant.
func (g Grant) Covers(needed Grant) bool {
	if needed.IsZero() {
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
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.name), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (g *Grant) UnmarshalText(name []byte) error {
	*g = Parse(string(name))
	return nil
}

// Sorted returns the grants in order of name, without repeats.
func Sorted(grants []Grant) []Grant {
	byName := func(a, b Grant) int { return strings.Compare(a.name, b.name) }
	return slices.Compact(slices.SortedFunc(slices.Values(grants), byName))
}

// Join lists grants on one line.
func Join(grants []Grant) string {
	names := make([]string, len(grants))
	for i, g := range grants {
		names[i] = g.name
	}
	return strings.Join(names, ", ")
}

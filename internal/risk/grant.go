package risk

import (
	"errors"
	"strings"

	"tyba/internal/lang"
)

// A Grant names a kind of yellow effect that a person has allowed for good.
// Names are typed by users and stored, so they never change their meaning.
type Grant string

// Covers reports whether holding g allows an effect that asks for needed.
func (g Grant) Covers(needed Grant) bool { return g == needed }

// Describe says in plain words what holding the grant allows.
func (g Grant) Describe() lang.Phrase { return lang.Say("{1}", string(g)) }

// ParseGrant checks a name that a user typed and returns it as it is stored.
func (c *Classifier) ParseGrant(name string) (Grant, error) {
	name = strings.Join(strings.Fields(name), " ")
	if name == "" {
		return "", errors.New("a grant needs a name")
	}
	return Grant(name), nil
}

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

// GrantsForPrefix returns the grants that stand for an agent's own rule allowing
// commands that begin with these words. The error says why there are none.
func (c *Classifier) GrantsForPrefix([]string) ([]Grant, error) {
	return nil, errors.New("tyba does not know this command")
}

// GrantsForTool does the same for a rule of Claude Code's about another tool,
// such as WebFetch(domain:go.dev), Read(~/notes/**), Edit or mcp__github.
func (c *Classifier) GrantsForTool(_, _ string) ([]Grant, error) {
	return nil, errors.New("tyba does not know this tool")
}

package api

import (
	"fmt"
	"time"

	"tyba/internal/grant"
)

// Scope is how far a grant reaches.
type Scope string

// The scopes, from narrow to wide.
const (
	ScopeSession Scope = "session"
	ScopeProject Scope = "project"
	ScopeUser    Scope = "user"
)

// ParseScope returns the scope of that name.
func ParseScope(name string) (Scope, error) {
	switch scope := Scope(name); scope {
	case ScopeSession, ScopeProject, ScopeUser:
		return scope, nil
	}
	return "", fmt.Errorf("%q is no scope: use session, project or user", name)
}

// A Grant is a stored "always".
type Grant struct {
	Name  grant.Grant `json:"name"`
	Scope Scope       `json:"scope"`
	// Owner is the session's id or the project's key. It is empty for the user.
	Owner   string    `json:"owner"`
	Created time.Time `json:"created"`
	// Configured is set for one that the user's settings list, and that is not stored.
	Configured bool `json:"configured,omitempty"`
	// Uses counts the calls that it has helped to pass.
	Uses     int       `json:"uses"`
	LastUsed time.Time `json:"last_used,omitzero"`
	// Host is empty for this machine.
	Host string `json:"host,omitempty"`
}

// Includes reports whether holding g makes other needless.
func (g Grant) Includes(other Grant) bool {
	return g.Name.Covers(other.Name) && (g.Scope == ScopeUser || g.Scope == other.Scope && g.Owner == other.Owner)
}

// Reach names, in English, what the grant is for.
func (g Grant) Reach() string {
	switch {
	case g.Configured:
		return "every project, by config.toml"
	case g.Scope == ScopeUser:
		return "every project"
	}
	return string(g.Scope) + " " + g.Owner
}

// A Holder is a place that grants apply to.
type Holder struct {
	Session SessionID
	// Project is the project's key.
	Project string
}

// Grants returns names as grants of that scope for the holder.
func (h Holder) Grants(scope Scope, names ...grant.Grant) []Grant {
	owner := map[Scope]string{ScopeSession: string(h.Session), ScopeProject: h.Project}[scope]
	grants := make([]Grant, len(names))
	for i, name := range names {
		grants[i] = Grant{Name: name, Scope: scope, Owner: owner}
	}
	return grants
}

// ConfiguredGrants returns the names that the user's settings list as grants.
func ConfiguredGrants(names []grant.Grant) []Grant {
	grants := Holder{}.Grants(ScopeUser, names...)
	for i := range grants {
		grants[i].Configured = true
	}
	return grants
}

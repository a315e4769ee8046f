package store

import "fmt"

// A SessionID names one run of an agent, such as "s12". It is never reused.
type SessionID string

// A RequestID names one question to a person, such as "7". It is never reused.
type RequestID string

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

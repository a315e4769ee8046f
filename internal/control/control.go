// Package control is how front ends reach sessions: the protocol of the control
// channel, its server, and the one client that finds and follows all sessions.
package control

import (
	"context"
	"time"

	"tyba/internal/gate"
	"tyba/internal/lang"
	"tyba/internal/store"
)

// A Client is what every front end talks to. It is safe for concurrent use.
type Client interface {
	// Snapshot returns the sessions that are running now.
	Snapshot(ctx context.Context) (Snapshot, error)
	// Watch sends a snapshot at once and after every change, until ctx ends and the
	// channel is closed. A slow reader skips to the latest. A session that has
	// ended stays in them for a minute, so that its last status can be read.
	Watch(ctx context.Context) (<-chan Snapshot, error)

	// Answer settles a request. The first answer wins, and the error of a second says what that was.
	Answer(ctx context.Context, session store.SessionID, request store.RequestID, answer gate.Answer) error
	// Send types a prompt into a session.
	Send(ctx context.Context, session store.SessionID, text string) error
	// Stop ends the whole process tree of a session's agent.
	Stop(ctx context.Context, session store.SessionID) error

	// History returns a page of decisions.
	History(ctx context.Context, filter store.Filter) ([]store.Decision, error)
	// Grants returns every stored grant.
	Grants(ctx context.Context) ([]store.Grant, error)
	// Revoke removes a grant, with effect at once.
	Revoke(ctx context.Context, grant store.Grant) error
}

// A Snapshot is the state of all sessions at one moment. Its slices are not to be changed.
type Snapshot struct {
	// Sessions and Pending are in order of age, the oldest first.
	Sessions []Session      `json:"sessions"`
	Pending  []gate.Request `json:"pending"`
	// Links are the connections to other machines.
	Links []Link `json:"links,omitempty"`
}

// A Session describes one run of an agent. Its text is not escaped.
type Session struct {
	ID      store.SessionID `json:"id"`
	Agent   string          `json:"agent"`
	Project string          `json:"project"`
	// PID is the agent's.
	PID    int         `json:"pid"`
	Status gate.Status `json:"status"`
	// Gated is false for a plain shell, whatever runs in it.
	Gated  bool `json:"gated"`
	Jailed bool `json:"jailed"`

	Branch  string    `json:"branch,omitempty"`
	Started time.Time `json:"started"`
	// LastMessage is what the agent said at the end of its last turn.
	LastMessage string `json:"last_message,omitempty"`
	// Notice is the latest thing that a person should know: a fault and its remedy, or why the session failed.
	Notice lang.Phrase `json:"notice,omitzero"`
	// TakesPrompts reports whether Send can type into the session.
	TakesPrompts bool `json:"takes_prompts"`
	// Suspended is set while the session cannot respond, as after Ctrl-Z.
	Suspended bool `json:"suspended,omitempty"`
	// Tmux is where the session runs, if under tmux.
	Tmux Pane `json:"tmux,omitzero"`
	// Host is empty for this machine.
	Host string `json:"host,omitempty"`
}

// A Pane is a place in tmux.
type Pane struct {
	Socket string `json:"socket"`
	ID     string `json:"pane"`
}

// A Link is the connection to another machine's sessions.
type Link struct {
	Host string `json:"host"`
	Up   bool   `json:"up"`
	// Problem says why the link is down.
	Problem string `json:"problem,omitempty"`
}

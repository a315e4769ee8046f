package control

import (
	"cmp"
	"slices"

	"tyba/internal/gate"
	"tyba/internal/lang"
	"tyba/internal/store"
)

// A board is the state of all sessions, as their updates have built it.
type board map[store.SessionID]State

func (b board) apply(u update) {
	kept := slices.DeleteFunc(b[u.Session.ID].Pending, func(r gate.Request) bool { return slices.Contains(u.Removed, r.ID) })
	b[u.Session.ID] = State{Session: u.Session, Pending: append(kept, u.Added...)}
}

// end marks a session that has hung up. If it gave no last status, it has died.
func (b board) end(id store.SessionID) {
	session := b[id].Session
	if session.TakesPrompts, session.Suspended = false, false; !session.Status.Ended() {
		session.Status, session.Notice = gate.Failed, lang.Say("the session's process died, and what it had pending was denied")
	}
	b[id] = State{Session: session}
}

func (b board) snapshot() Snapshot {
	s := Snapshot{Sessions: []Session{}, Pending: []gate.Request{}}
	for _, state := range b {
		s.Sessions, s.Pending = append(s.Sessions, state.Session), append(s.Pending, state.Pending...)
	}
	s.Sort()
	return s
}

// Sort puts sessions and requests in order of age.
func (s Snapshot) Sort() {
	slices.SortFunc(s.Sessions, func(a, b Session) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	slices.SortFunc(s.Pending, func(a, b gate.Request) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
}

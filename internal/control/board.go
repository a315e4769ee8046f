package control

import (
	"slices"

	"tyba/internal/api"
	"tyba/internal/lang"
)

// A board is the state of all sessions, as their updates have built it.
type board map[api.SessionID]State

func (b board) apply(u update) {
	kept := slices.DeleteFunc(b[u.Session.ID].Pending, func(r api.Request) bool { return slices.Contains(u.Removed, r.ID) })
	b[u.Session.ID] = State{Session: u.Session, Pending: append(kept, u.Added...)}
}

// end marks a session that has hung up. If it gave no last status, it has died.
func (b board) end(id api.SessionID) {
	session := b[id].Session
	if session.TakesPrompts, session.Suspended = false, false; !session.Status.Ended() {
		session.Status, session.Notice = api.Failed, lang.Say("the session's process died, and what it had pending was denied")
	}
	b[id] = State{Session: session}
}

func (b board) snapshot() api.Snapshot {
	s := api.Snapshot{Sessions: []api.Session{}, Pending: []api.Request{}}
	for _, state := range b {
		s.Sessions, s.Pending = append(s.Sessions, state.Session), append(s.Pending, state.Pending...)
	}
	s.Sort()
	return s
}

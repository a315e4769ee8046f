package notify

import "tyba/internal/api"

// A Group watches all the sessions that a front end sees. It is for one goroutine.
type Group struct {
	options   Options
	notifiers map[api.SessionID]*Notifier
}

// NewGroup returns a group that has seen nothing yet.
func NewGroup(options Options) *Group { return &Group{options: options} }

// Observe takes a snapshot. What waits in the first is news to nobody who is opening it. It does not block.
func (g *Group) Observe(snapshot api.Snapshot) {
	pending := map[api.SessionID][]api.Request{}
	for _, r := range snapshot.Pending {
		pending[r.Session] = append(pending[r.Session], r)
	}
	present := make(map[api.SessionID]*Notifier, len(snapshot.Sessions))
	for _, session := range snapshot.Sessions {
		if !session.Gated {
			continue // it has no turns that tyba could know of
		}
		n := g.notifiers[session.ID]
		if n == nil {
			n = New(g.options)
		}
		if g.notifiers == nil {
			n.told = ids(pending[session.ID])
		}
		n.Observe(session, pending[session.ID])
		present[session.ID] = n
	}
	for id, n := range g.notifiers {
		if present[id] == nil {
			n.silence()
		}
	}
	g.notifiers = present
}

// Close drops the notices that are not yet due.
func (g *Group) Close() { g.Observe(api.Snapshot{}) }

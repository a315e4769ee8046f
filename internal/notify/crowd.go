package notify

import "tyba/internal/api"

// A Crowd watches all the sessions that a front end sees. It is for one goroutine.
type Crowd struct {
	options   Options
	notifiers map[api.SessionID]*Notifier
}

// NewCrowd returns a crowd that has seen nothing yet.
func NewCrowd(options Options) *Crowd { return &Crowd{options: options} }

// Observe takes a snapshot. What waits in the first is news to nobody who is opening it. It does not block.
func (c *Crowd) Observe(snapshot api.Snapshot) {
	pending := map[api.SessionID][]api.Request{}
	for _, r := range snapshot.Pending {
		pending[r.Session] = append(pending[r.Session], r)
	}
	present := make(map[api.SessionID]*Notifier, len(snapshot.Sessions))
	for _, session := range snapshot.Sessions {
		if !session.Gated {
			continue // it has no turns that tyba could know of
		}
		n := c.notifiers[session.ID]
		if n == nil {
			n = New(c.options)
		}
		if c.notifiers == nil {
			n.told = ids(pending[session.ID])
		}
		n.Observe(session, pending[session.ID])
		present[session.ID] = n
	}
	for id, n := range c.notifiers {
		if present[id] == nil {
			n.silence()
		}
	}
	c.notifiers = present
}

// Close drops the notices that are not yet due.
func (c *Crowd) Close() { c.Observe(api.Snapshot{}) }

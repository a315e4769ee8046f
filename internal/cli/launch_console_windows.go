package cli

import "tyba/internal/session"

// console leaves the agent its own console. Requests are answered in the inbox.
func (l *launch) console(*session.Session) (session.Console, error) { return session.Direct{}, nil }

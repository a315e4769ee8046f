package cli

import "tyba/internal/session"

// console returns where the agent's input and output go.
func (l *launch) console(*session.Session) (session.Console, error) { return session.Direct{}, nil }

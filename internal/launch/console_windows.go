package launch

import "tyba/internal/session"

// console leaves the agent its own console. Requests are answered in the inbox.
func (l *Launcher) console(*Plan, *session.Session) session.Console { return session.Direct{} }

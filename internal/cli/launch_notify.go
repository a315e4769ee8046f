package cli

import (
	"context"

	"tyba/internal/session"
)

// notify calls the person's attention to the session until stop is called.
func (l *launch) notify(context.Context, *session.Session) (stop func()) { return func() {} }

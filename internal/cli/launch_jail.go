package cli

import (
	"context"
	"errors"

	"tyba/internal/risk"
	"tyba/internal/session"
)

// jail returns the jail that was asked for, if any, and tells the classifier how paths look inside it.
func (l *launch) jail(context.Context, *risk.Options) (session.Jail, error) {
	if l.flags.jail || l.settings.Jail {
		return nil, errors.New("this build has no jail")
	}
	return nil, nil
}

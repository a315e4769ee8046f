package cli

import (
	"context"
	"time"
)

// prune deletes decisions that are older than the user wants kept, in the background until finish is called.
func (l *launch) prune(ctx context.Context) (finish func()) {
	days := l.settings.History.RetentionDays
	if days == 0 {
		return func() {}
	}
	var err error
	stop := inBackground(ctx, func(ctx context.Context) { err = l.local.Store().Prune(ctx, time.Now().AddDate(0, 0, -days)) })
	return func() {
		if stop(); err != nil {
			tell("could not delete old history: %v", err)
		}
	}
}

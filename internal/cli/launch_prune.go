package cli

import (
	"context"
	"sync"
	"time"
)

// prune deletes decisions that are older than the user wants kept, in the background until finish is called.
func (l *launch) prune(ctx context.Context) (finish func()) {
	days := l.settings.History.RetentionDays
	if days == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var pruning sync.WaitGroup
	var err error
	pruning.Go(func() {
		const pause = 20 * time.Millisecond // for the writes of running sessions
		for before := time.Now().AddDate(0, 0, -days); ; time.Sleep(pause) {
			var more bool
			if more, err = l.local.Store().Prune(before); !more || ctx.Err() != nil {
				return
			}
		}
	})
	return func() {
		cancel()
		if pruning.Wait(); err != nil {
			tell("could not delete old history: %v", err)
		}
	}
}

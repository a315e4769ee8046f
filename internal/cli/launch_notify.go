package cli

import (
	"context"
	"sync"
	"time"

	"tyba/internal/config"
	"tyba/internal/control"
	"tyba/internal/lang"
	"tyba/internal/notify"
	"tyba/internal/session"
)

// notify calls the person's attention to the session until stop is called.
func (l *launch) notify(ctx context.Context, s *session.Session) (stop func()) {
	notifier := notify.New(noticeOptions(l.settings.Notify, l.language, func(notice notify.Notice) {
		if err := outlets(l.settings.Notify).Send(notice); err != nil {
			s.Gate().Notify(notify.Failure(err))
		}
	}))
	observe := func() (changed <-chan struct{}) {
		state, changed := s.Gate().State()
		notifier.Observe(control.Session{
			ID: s.ID(), Agent: l.agent.Name(), Project: l.project.Root, Status: state.Status, LastMessage: state.LastMessage, Notice: state.Cause,
		}, state.Pending)
		return changed
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-observe():
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
		observe()
		notifier.Close()
	}
}

func noticeOptions(settings config.Notify, language lang.Language, send func(notify.Notice)) notify.Options {
	return notify.Options{
		Language: language, Send: send,
		After: time.Duration(settings.AfterSeconds) * time.Second, LongTurn: time.Duration(settings.LongTurnSeconds) * time.Second,
	}
}

func outlets(settings config.Notify) notify.Outlets {
	return notify.Outlets{Bell: settings.Bell, Desktop: settings.Desktop, Command: settings.Command}
}

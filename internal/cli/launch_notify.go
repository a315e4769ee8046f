package cli

import (
	"context"
	"time"

	"tyba/internal/api"
	"tyba/internal/config"
	"tyba/internal/gate"
	"tyba/internal/lang"
	"tyba/internal/latest"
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
	observe := func(state gate.State) {
		notifier.Observe(api.Session{
			ID: s.ID(), Agent: l.agent.Name(), Project: l.project.Root, Status: state.Status, LastMessage: state.LastMessage, Notice: state.Cause,
		}, state.Pending)
	}
	stopFollowing := inBackground(ctx, func(ctx context.Context) {
		for state := range latest.Follow(ctx, s.Gate().State) {
			observe(state)
		}
	})
	return func() {
		stopFollowing()
		last, _ := s.Gate().State()
		observe(last)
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

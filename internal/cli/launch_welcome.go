package cli

import (
	"context"
	"strings"
	"time"

	"tyba/internal/store"
)

// isFirst reports whether the project has had no interactive launch yet.
func (l *launch) isFirst() (bool, error) {
	unshown, err := l.local.Store().Unshown(store.ShownWelcome, l.project.Key(), "")
	return len(unshown) > 0, err
}

// sayTurnedOff tells a person, once, of each feature that the agent loses under tyba.
func (l *launch) sayTurnedOff(context.Context) error {
	db := l.local.Store()
	features, err := db.Unshown(store.ShownFeatures, l.agent.Name(), l.agent.TurnedOff()...)
	if err != nil || len(features) == 0 || !l.attended() {
		return err
	}
	l.announce("to keep every call gated, tyba turns off in %s:\n- %s", l.agent.Title(), strings.Join(features, "\n- "))
	return db.MarkShown(store.ShownFeatures, l.agent.Name(), features...)
}

// offerImport ends a project's first interactive launch.
func (l *launch) offerImport(ctx context.Context) error {
	if first, err := l.isFirst(); err != nil || !first || !l.attended() {
		return err
	}
	if err := offerGrantsImport(ctx, l.local, l.settings, l.workDir); err != nil {
		return err
	}
	return l.local.Store().MarkShown(store.ShownWelcome, l.project.Key(), "")
}

// announce tells what the person must not miss.
func (l *launch) announce(format string, args ...any) {
	tell(format, args...)
	l.announced = time.Now()
}

// letRead holds back an agent whose screen would cover an announcement at once.
// It takes no key, so that what is typed ahead still reaches the agent.
func (l *launch) letRead(context.Context) error {
	const timeToRead = 3 * time.Second
	if pause := time.Until(l.announced.Add(timeToRead)); pause > 0 && l.interactive {
		tell("%s starts in a moment", l.agent.Title())
		time.Sleep(pause)
	}
	return nil
}

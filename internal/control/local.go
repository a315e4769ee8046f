package control

import (
	"context"
	"errors"
	"sync"

	"tyba/internal/api"
	"tyba/internal/dirs"
	"tyba/internal/store"
)

// Local is the [Client] for this user's sessions on this machine.
type Local struct {
	runtime string
	store   *store.Store
}

// Open returns the client for the sessions in a runtime directory and the history in a database.
func Open(runtime, database string) (*Local, error) {
	if err := dirs.MakePrivate(runtime); err != nil {
		return nil, err
	}
	db, err := store.Open(database)
	if err != nil {
		return nil, err
	}
	return &Local{runtime: runtime, store: db}, nil
}

// Close closes the database.
func (l *Local) Close() error { return l.store.Close() }

// Store returns the database.
func (l *Local) Store() *store.Store { return l.store }

// Snapshot implements [Client].
func (l *Local) Snapshot(ctx context.Context) (api.Snapshot, error) {
	var mu sync.Mutex
	var asked sync.WaitGroup
	b := board{}
	for _, e := range l.entries() {
		asked.Go(func() {
			if u, ok := l.peek(ctx, e); ok {
				mu.Lock()
				defer mu.Unlock()
				b.apply(u)
			}
		})
	}
	asked.Wait()
	return b.snapshot(), ctx.Err()
}

// peek returns a session's state. One that lives but does not respond is shown as suspended.
func (l *Local) peek(ctx context.Context, e entry) (u update, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if !e.Process.Suspended() {
		if conn, err := l.call(ctx, e.Session.ID, call{Op: opWatch}); err == nil {
			defer conn.close()
			if conn.receive(&u) == nil {
				return u, true
			}
		}
	}
	return e.unresponsive(), l.isListed(e)
}

func (e entry) unresponsive() update {
	e.Session.Suspended = true
	return update{Session: e.Session}
}

func (l *Local) isListed(e entry) bool {
	_, err := placeOf(l.runtime, e.Session.ID).read()
	return err == nil && e.Process.Alive()
}

// Answer implements [Client].
func (l *Local) Answer(ctx context.Context, session api.SessionID, request api.RequestID, answer api.Answer) error {
	if len(answer.Message) > api.MaxText {
		return errors.New("the message is longer than the limit of 1 MiB")
	}
	err := l.do(ctx, session, call{Op: opAnswer, Request: request, Answer: answer})
	switch {
	case errors.Is(err, api.ErrNotPending), errors.Is(err, ErrNoSession):
		return api.NotPending(ctx, l, request)
	case err == nil && answer.Allow && answer.Always != "" && answer.Always != api.ScopeSession:
		l.regrant(ctx)
	}
	return err
}

// Send implements [Client].
func (l *Local) Send(ctx context.Context, session api.SessionID, text string) error {
	if len(text) > api.MaxText {
		return errors.New("the prompt is longer than the limit of 1 MiB")
	}
	return l.do(ctx, session, call{Op: opSend, Text: text})
}

// Stop implements [Client].
func (l *Local) Stop(ctx context.Context, session api.SessionID) error {
	if e, err := placeOf(l.runtime, session).read(); err == nil && e.Process.Suspended() {
		// It cannot act on the call, so it is ended from outside.
		if err := l.RequirePerson(); err != nil {
			return err
		}
		e.Process.KillTree()
		return l.Sweep(ctx)
	}
	return l.do(ctx, session, call{Op: opStop})
}

// History implements [Client].
func (l *Local) History(_ context.Context, filter api.Filter) ([]api.Decision, error) {
	return l.store.History(filter)
}

// Grants implements [Client].
func (l *Local) Grants(context.Context) ([]api.Grant, error) { return l.store.Grants() }

// Revoke implements [Client].
func (l *Local) Revoke(_ context.Context, grant api.Grant) error {
	if err := l.RequirePerson(); err != nil {
		return err
	}
	return l.store.Revoke(grant)
}

// AddGrants stores grants and releases the pending requests that they cover.
func (l *Local) AddGrants(ctx context.Context, grants []api.Grant) error {
	if err := l.RequirePerson(); err != nil {
		return err
	}
	if err := l.store.AddGrants(grants); err != nil {
		return err
	}
	l.regrant(ctx)
	return nil
}

func (l *Local) regrant(ctx context.Context) {
	var told sync.WaitGroup
	for _, e := range l.entries() {
		// A session that misses the news keeps its requests waiting, which is safe.
		told.Go(func() { _ = l.do(ctx, e.Session.ID, call{Op: opRegrant}) })
	}
	told.Wait()
}

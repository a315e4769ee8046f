package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"tyba/internal/api"
)

// The pause before a new attempt doubles from the first of these to the second.
const (
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second
)

// A link keeps a host connected for as long as the client is open.
type link struct {
	host     Host
	detail   Detail
	dial     dialer
	terminal *terminal
	changed  func()
	// tried is closed once the first attempt has brought a state or failed, and listed once that state also lacks no request.
	tried, listed chan struct{}

	mu     sync.Mutex
	status status
}

// A status has either a connection with its latest state, or a problem.
type status struct {
	conn *conn
	api.Snapshot
	problem string
}

func (l *link) run(ctx context.Context) {
	defer l.settle(true)
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		began := time.Now()
		err := l.attempt(ctx)
		// What the host showed is dropped, since none of it can be answered or known to be current.
		l.set(status{problem: err.Error()})
		l.settle(true)
		if time.Since(began) > longestPause {
			pause = firstPause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// settle is called by run's goroutine alone.
func (l *link) settle(listed bool) {
	if !isClosed(l.tried) {
		close(l.tried)
	}
	if listed && !isClosed(l.listed) {
		close(l.listed)
	}
}

// attempt logs in without asking, and if that is refused, again with the terminal.
func (l *link) attempt(ctx context.Context) error {
	giveBack := func() {}
	show := func(c *conn, e event) {
		giveBack()
		l.set(status{conn: c, Snapshot: *e.snapshot})
		l.settle(!e.partial)
	}
	err := l.connect(ctx, false, show)
	if !errors.Is(err, errNeedsPerson) || isClosed(l.tried) || !l.terminal.borrow() {
		return err
	}
	giveBack = sync.OnceFunc(l.terminal.giveBack)
	defer giveBack()
	return l.connect(ctx, true, show)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (l *link) set(s status) {
	l.mu.Lock()
	l.status = s
	l.mu.Unlock()
	l.changed()
}

func (l *link) current() status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// do makes a call on the present connection. Without one it fails: nothing is kept for later.
func (l *link) do(ctx context.Context, c call) (reply, error) {
	select {
	case <-l.tried:
	case <-ctx.Done():
	}
	s := l.current()
	if s.conn == nil {
		return reply{}, Unreachable(api.Link{Host: string(l.host), Problem: s.problem})
	}
	r, err := s.conn.do(ctx, c)
	if err == nil && r.Error != "" {
		err = refusal{text: r.Error, notPending: r.NotPending}
	}
	if err != nil {
		return reply{}, fmt.Errorf("%s: %w", l.host, err)
	}
	return r, nil
}

// Unreachable returns the error for a link that is down.
func Unreachable(link api.Link) error {
	return fmt.Errorf("%s is out of reach: %s", link.Host, link.Problem)
}

// A refusal is an error that a host has sent.
type refusal struct {
	text       string
	notPending bool
}

func (r refusal) Error() string        { return r.text }
func (r refusal) Is(target error) bool { return r.notPending && target == api.ErrNotPending }

// A terminal is lent to one ssh at a time for its questions, until a front end takes it for good.
type terminal struct {
	mu       sync.Mutex
	lendable bool
}

func (t *terminal) borrow() bool {
	t.mu.Lock()
	if !t.lendable {
		t.mu.Unlock()
		return false
	}
	return true
}

func (t *terminal) giveBack() { t.mu.Unlock() }

// take waits for any question that is being asked.
func (t *terminal) take() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lendable = false
}

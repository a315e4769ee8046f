package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// loginTime is how long a host may take to begin its first state, and promptTime how long when a person has to type.
	loginTime  = 20 * time.Second
	promptTime = 5 * time.Minute
	// silence is how long a host may send nothing before the link counts as dropped.
	silence = 3 * heartbeat
	// callTime is how long a reply may take while the link is not busy with anything else.
	callTime = time.Minute
	// progress is how many bytes show that a link is busy. Heartbeats never add up to it in any of these times.
	progress = 1 << 10
	// slowestUpload is the bytes a second that a call is given to go out, since ssh's buffer hides how far it has got.
	slowestUpload = 4 << 10
	// pace is the least time between two states, so that a host cannot keep this machine busy drawing.
	pace = 10 * time.Millisecond
)

// A conn is one connection to a host. A call never outlives it, so that no answer is delivered late by another.
type conn struct {
	outgoing chan call
	closed   <-chan struct{}
	input    *heard

	mu      sync.Mutex
	serial  uint64
	waiting map[uint64]chan<- reply
}

// connect reaches the host and hands each of its states to show. It returns why the connection ended.
func (l *link) connect(ctx context.Context, prompts bool, show func(*conn, event)) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	s, err := l.dial(ctx, l.host, prompts)
	if err != nil {
		return err
	}
	timeout := loginTime
	if prompts {
		timeout = promptTime
	}
	watchdog := time.AfterFunc(timeout, func() { hangUp(errors.New("it does not respond")) })
	defer watchdog.Stop()

	input := &heard{Reader: s.in, watchdog: watchdog}
	c := &conn{outgoing: make(chan call), closed: ctx.Done(), input: input, waiting: map[uint64]chan<- reply{}}
	go c.write(s.out, call{Op: opDetail, Detail: l.detail})
	d := newDecoder(l.host, input)
	err = d.greet()
	input.expect(progress, loginTime)
	for err == nil {
		var e event
		e, err = d.next()
		switch {
		case err != nil:
		case e.reply != nil:
			c.deliver(*e.reply)
		case e.snapshot != nil:
			input.expect(1, silence)
			show(c, e)
			time.Sleep(pace)
		}
	}
	if !errors.Is(err, io.EOF) {
		hangUp(err)
	}
	if exit := s.wait(); ctx.Err() == nil {
		return exit
	}
	return context.Cause(ctx)
}

// heard puts off a watchdog as bytes come in, so that a large request on a slow link is not taken for silence.
type heard struct {
	io.Reader
	total    atomic.Int64
	watchdog *time.Timer
	// Each step of so many bytes earns the host that much time. Before the hello none does.
	step   int64
	within time.Duration
}

func (h *heard) expect(step int64, within time.Duration) {
	h.step, h.within = step, within
	h.watchdog.Reset(within)
}

func (h *heard) Read(p []byte) (int, error) {
	n, err := h.Reader.Read(p)
	after := h.total.Add(int64(n))
	if h.step > 0 && after/h.step > (after-int64(n))/h.step {
		h.watchdog.Reset(h.within)
	}
	return n, err
}

// write takes calls one at a time, so that a host which does not read holds up nobody for longer than they choose.
func (c *conn) write(w io.Writer, next call) {
	for out := json.NewEncoder(w); ; {
		_ = out.Encode(next) // the reading side learns why the stream broke
		select {
		case next = <-c.outgoing:
		case <-c.closed:
			return
		}
	}
}

func (c *conn) deliver(r reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if caller, ok := c.waiting[r.Serial]; ok {
		delete(c.waiting, r.Serial)
		caller <- r
	}
}

func (c *conn) do(ctx context.Context, next call) (reply, error) {
	replied := make(chan reply, 1)
	c.mu.Lock()
	c.serial++
	next.Serial, c.waiting[c.serial] = c.serial, replied
	c.mu.Unlock()
	defer c.deliver(reply{Serial: next.Serial}) // stops waiting, if nothing has come

	upload := time.Duration(len(next.Text)+len(next.Answer.Message)) * time.Second / slowestUpload
	overdue := time.NewTimer(callTime + upload)
	defer overdue.Stop()
	outgoing, received := c.outgoing, c.input.total.Load()
	for {
		select {
		case outgoing <- next:
			outgoing = nil
		case <-overdue.C:
			before := received
			received = c.input.total.Load()
			if received-before < progress {
				return reply{}, errors.New("no reply came, so this may or may not have been done")
			}
			overdue.Reset(callTime) // the reply may be behind what is coming in
		case r := <-replied:
			return r, nil
		case <-c.closed:
			return reply{}, errors.New("the link dropped before the reply came, so this may or may not have been done")
		case <-ctx.Done():
			return reply{}, fmt.Errorf("no reply came, so this may or may not have been done: %w", ctx.Err())
		}
	}
}

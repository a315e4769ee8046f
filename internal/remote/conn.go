package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"tyba/internal/api"
)

const (
	// loginTime is how long a host may take to send its first state, and promptTime how long when a person has to type.
	loginTime  = 20 * time.Second
	promptTime = 5 * time.Minute
	// silence is how long a host may send nothing before the link counts as dropped.
	silence = 3 * heartbeat
	// pace is the least time between two states, so that a host cannot keep this machine busy drawing.
	pace = 10 * time.Millisecond
)

// A conn is one connection to a host. A call never outlives it, so that no answer is delivered late by another.
type conn struct {
	outgoing chan call
	closed   <-chan struct{}

	mu      sync.Mutex
	serial  uint64
	waiting map[uint64]chan<- reply
}

// connect reaches a host and hands each of its states to show. It returns why the connection ended.
func connect(ctx context.Context, dial dialer, host Host, prompts bool, show func(*conn, api.Snapshot)) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	s, err := dial(ctx, host, prompts)
	if err != nil {
		return err
	}
	timeout := loginTime
	if prompts {
		timeout = promptTime
	}
	watchdog := time.AfterFunc(timeout, func() { hangUp(errors.New("it does not respond")) })
	defer watchdog.Stop()

	c := &conn{outgoing: make(chan call), closed: ctx.Done(), waiting: map[uint64]chan<- reply{}}
	go c.write(s.out)
	input := &heard{Reader: s.in}
	d := newDecoder(host, input)
	for err = d.greet(); err == nil; {
		var e event
		e, err = d.next()
		switch {
		case err != nil:
		case e.reply != nil:
			c.deliver(*e.reply)
		case e.snapshot != nil:
			input.watchdog = watchdog
			show(c, *e.snapshot)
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

// heard resets a watchdog at every read, so that a large request on a slow link is not taken for silence.
type heard struct {
	io.Reader
	// watchdog is nil until the login is over.
	watchdog *time.Timer
}

func (h *heard) Read(p []byte) (int, error) {
	if h.watchdog != nil {
		h.watchdog.Reset(silence)
	}
	return h.Reader.Read(p)
}

// write takes calls one at a time, so that a host which does not read holds up nobody for longer than they choose.
func (c *conn) write(w io.Writer) {
	for out := json.NewEncoder(w); ; {
		select {
		case next := <-c.outgoing:
			_ = out.Encode(next) // the reading side learns why the stream broke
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

	for outgoing := c.outgoing; ; outgoing = nil {
		select {
		case outgoing <- next:
		case r := <-replied:
			return r, nil
		case <-c.closed:
			return reply{}, errors.New("the link dropped before the reply came, so this may or may not have been done")
		case <-ctx.Done():
			return reply{}, fmt.Errorf("no reply came, so this may or may not have been done: %w", ctx.Err())
		}
	}
}

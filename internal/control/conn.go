package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"time"

	"tyba/internal/api"
	"tyba/internal/channel"
)

// ErrNoSession is the error of a call to a session that is not running.
var ErrNoSession = errors.New("no such session is running")

// conn is a client's connection to one session.
type conn struct {
	net.Conn
	in      *json.Decoder
	release func() bool
}

// call connects to a session and sends c. The connection closes when ctx ends.
func (l *Local) call(ctx context.Context, id api.SessionID, c call) (*conn, error) {
	if filepath.Base(string(id)) != string(id) {
		return nil, ErrNoSession
	}
	// Encoded first, since the session does not wait long for a call to begin.
	line, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	raw, err := channel.Dial(ctx, placeOf(l.runtime, id).control())
	if channel.Abandoned(err) {
		return nil, ErrNoSession
	}
	if err != nil {
		return nil, err
	}
	session := &conn{Conn: raw, in: json.NewDecoder(raw), release: context.AfterFunc(ctx, func() { _ = raw.Close() })}
	if c.Op != opWatch {
		_ = raw.SetReadDeadline(time.Now().Add(patience))
	}
	if err = session.greet(); err == nil {
		_ = raw.SetReadDeadline(time.Time{})
		_, err = raw.Write(append(line, '\n'))
	}
	if err != nil {
		session.close()
		return nil, err
	}
	return session, nil
}

func (c *conn) greet() error {
	var h hello
	if err := c.receive(&h); err != nil {
		return fmt.Errorf("it does not respond: %w", err)
	}
	if h.Version != Version {
		return fmt.Errorf("it speaks protocol %d and this tyba speaks %d: use the tyba that started it", h.Version, Version)
	}
	return nil
}

func (c *conn) receive(message any) error { return c.in.Decode(message) }

func (c *conn) close() {
	c.release()
	_ = c.Close()
}

// do makes a call that has a result.
func (l *Local) do(ctx context.Context, id api.SessionID, c call) error {
	if e, err := placeOf(l.runtime, id).read(); err == nil && e.Process.Suspended() {
		return fmt.Errorf("session %s is suspended\nbring it back with `fg` in its terminal", id)
	}
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	session, err := l.call(ctx, id, c)
	if err != nil {
		return fmt.Errorf("session %s: %w", id, err)
	}
	defer session.close()
	var r result
	switch err := session.receive(&r); {
	case err != nil:
		return fmt.Errorf("session %s gave no result: %w", id, err)
	case r.NotPending:
		return api.ErrNotPending
	case r.Error != "":
		return errors.New(r.Error)
	}
	return nil
}

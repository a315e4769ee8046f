package session

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"tyba/internal/agent"
	"tyba/internal/channel"
	"tyba/internal/gate"
	"tyba/internal/hook"
)

const (
	// hookPatience is how long a hook may take to send its event or to read its reply.
	hookPatience = 30 * time.Second
	// holdAfter is when a hook is told that its answer will take a while.
	holdAfter = time.Second
)

// ServeHooks opens a hook channel that leads to the gate. Closing it closes the gate.
func ServeHooks(address string, g *gate.Gate) (closeChannel func() error, err error) {
	listener, err := channel.Listen(address)
	if err != nil {
		return nil, err
	}
	closing, beginClosing := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		defer close(served)
		channel.Serve(listener, func(conn net.Conn, _ int) {
			// Long enough for the last denials to get out, too short for a stalled hook to matter.
			defer context.AfterFunc(closing, func() { time.AfterFunc(200*time.Millisecond, func() { _ = conn.Close() }) })()
			answerHook(conn, g)
		})
	}()
	return func() error {
		g.Close()
		beginClosing()
		err := listener.Close()
		<-served
		return err
	}, nil
}

func answerHook(conn net.Conn, g *gate.Gate) {
	_ = conn.SetReadDeadline(time.Now().Add(hookPatience))
	event, err := hook.ReadEvent(conn)
	_ = conn.SetReadDeadline(time.Time{})
	var reply hook.Reply
	switch {
	case errors.Is(err, hook.ErrTooLarge):
		reply = g.Unreadable(agent.Event{}, err)
	case err != nil:
		return // a hook without a reply denies
	default:
		reply = decideWhileHolding(conn, g, event)
	}
	_ = conn.SetWriteDeadline(time.Now().Add(hookPatience))
	_ = hook.WriteReply(conn, reply)
}

func decideWhileHolding(conn net.Conn, g *gate.Gate, event []byte) hook.Reply {
	ctx := channel.WhileOpen(conn)
	var hold sync.Once
	defer hold.Do(func() {}) // no hold may come after, or in the middle of, the reply
	defer time.AfterFunc(holdAfter, func() { hold.Do(func() { _ = hook.WriteHold(conn) }) }).Stop()
	return g.Handle(ctx, event)
}

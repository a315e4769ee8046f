// Package channel is the local connection between a session and its hooks or
// front ends: a unix socket, or a named pipe on Windows. It admits one user only.
package channel

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// Serve runs handle for each connection of this user's until the listener is
// closed, and returns when all of them have been handled. The kernel names the peer.
func Serve(listener net.Listener, handle func(conn net.Conn, peerPID int)) {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, until a handler returns
			continue
		}
		handlers.Go(func() {
			defer conn.Close()
			if pid, err := peer(conn); err == nil {
				handle(conn, pid)
			}
		})
	}
}

// WhileOpen returns a context that ends when either side closes a connection on which the peer has nothing more to say.
func WhileOpen(conn net.Conn) context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		_, _ = conn.Read(make([]byte, 1))
	}()
	return ctx
}

// Start listens at address and serves in the background. Stop ends the context that handlers get, and waits for them.
func Start(address string, handle func(stopping context.Context, conn net.Conn, peer int)) (stop func() error, err error) {
	listener, err := Listen(address)
	if err != nil {
		return nil, err
	}
	stopping, beginStopping := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		Serve(listener, func(conn net.Conn, peer int) { handle(stopping, conn, peer) })
	})
	return func() error {
		defer serving.Wait()
		defer beginStopping()
		return listener.Close()
	}, nil
}

// CloseAfter closes a connection once ctx has been over for the grace period, unless cancel is called before it ends.
func CloseAfter(ctx context.Context, grace time.Duration, conn net.Conn) (cancel func() bool) {
	return context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() { _ = conn.Close() })
	})
}

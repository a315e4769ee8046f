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

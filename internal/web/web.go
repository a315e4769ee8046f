// Package web serves the inbox to a browser on loopback. An agent can reach loopback
// too, so the page's own files hold no data, and every other route needs a secret.
//
// The server words and escapes all that is shown, and the page's scripts only lay it out.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"time"

	"tyba/internal/api"
	"tyba/internal/latest"
	"tyba/internal/notify"
)

// A Site is a port on loopback, and the secret that opens it.
type Site struct {
	listener *net.TCPListener
	secret   string
}

// Listen takes a port, or with 0 any that is free.
func Listen(port uint16) (*Site, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if err != nil {
		return nil, err
	}
	return &Site{listener: listener, secret: rand.Text()}, nil
}

// URL returns the link to the page. Its fragment is the secret, which a browser sends to nobody by itself.
func (s *Site) URL() string { return "http://" + s.listener.Addr().String() + "/#" + s.secret }

// Close gives up the port.
func (s *Site) Close() error { return s.listener.Close() }

// Serve shows a client's sessions until ctx ends. The options give the language,
// and say when a browser is sent a notice; their Send is not used.
func (s *Site) Serve(ctx context.Context, client api.Client, options notify.Options) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	snapshots, err := client.Watch(watching)
	if err != nil {
		return err
	}
	in := &inbox{client: client, view: view{options.Language}, notices: options}
	in.snapshot.Set(<-snapshots)
	server := &http.Server{
		Handler:           in.handler(s.secret),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
	}
	go func() {
		for snapshot := range snapshots {
			in.snapshot.Set(snapshot)
		}
		_ = server.Close()
	}()
	err = server.Serve(s.listener)
	switch {
	case ctx.Err() != nil:
		return nil
	case errors.Is(err, http.ErrServerClosed):
		return errors.New("the stream of sessions was lost; they go on, so start `tyba web` again")
	}
	return err
}

// An inbox follows the sessions once, for all the pages that are open.
type inbox struct {
	client   api.Client
	view     view
	notices  notify.Options
	snapshot latest.Value[api.Snapshot]
}

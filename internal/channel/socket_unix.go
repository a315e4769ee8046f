//go:build unix

package channel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// Address returns the address of a channel that belongs to the private directory dir.
func Address(dir, name string) string { return filepath.Join(dir, name) }

// Listen opens a channel. It fails if the address is taken.
func Listen(address string) (net.Listener, error) { return net.Listen("unix", address) }

// Dial connects to a channel.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", address)
}

// Abandoned reports whether an error of [Dial] means that nobody listens.
func Abandoned(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT)
}

// peer returns the process at the other end, provided that it is this user's.
func peer(conn net.Conn) (int, error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var pid, uid int
	var askErr error
	err = raw.Control(func(fd uintptr) { pid, uid, askErr = peerCredentials(int(fd)) })
	if err := errors.Join(err, askErr); err != nil {
		return 0, err
	}
	if uid != os.Geteuid() {
		return 0, fmt.Errorf("the peer belongs to user %d", uid)
	}
	return pid, nil
}

package channel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tyba/internal/channel/pipe"
)

// busyLimit is how long a client waits for a session that accepts nobody.
const busyLimit = 15 * time.Second

// Address returns the address of a channel that belongs to the private directory dir.
func Address(dir, name string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(filepath.Clean(dir))))
	return fmt.Sprintf(`\\.\pipe\tyba-%x-%s`, sum[:12], name)
}

// Dial connects to a channel.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	start := time.Now()
	file, err := pipe.Open(address, func() bool { return ctx.Err() == nil && time.Since(start) < busyLimit })
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return pipeConn{File: file}, nil
}

// Abandoned reports whether an error of [Dial] means that nobody listens.
func Abandoned(err error) bool { return errors.Is(err, syscall.ERROR_FILE_NOT_FOUND) }

// peer returns the process at the other end, provided that it is this user's.
func peer(conn net.Conn) (int, error) { return pipe.Client(conn.(pipeConn).server) }

type pipeConn struct {
	*os.File
	// server is the file's handle at the listening end. File.Fd would cost it its deadlines.
	server syscall.Handle
}

func (c pipeConn) LocalAddr() net.Addr  { return pipeAddr(c.Name()) }
func (c pipeConn) RemoteAddr() net.Addr { return pipeAddr(c.Name()) }

type pipeAddr string

func (pipeAddr) Network() string  { return "pipe" }
func (a pipeAddr) String() string { return string(a) }

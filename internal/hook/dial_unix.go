//go:build unix

package hook

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// socket is a blocking connection. Package net and the runtime's poller cost more to start than the whole exchange.
type socket int

func dial(address string, timeout time.Duration) (socket, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, os.NewSyscallError("socket", err)
	}
	syscall.CloseOnExec(fd)
	s := socket(fd)
	err = s.setTimeout(timeout)
	if err == nil {
		_, err = retry(func() (int, error) { return 0, syscall.Connect(fd, &syscall.SockaddrUnix{Name: address}) })
	}
	if err != nil {
		_ = s.Close()
		return 0, &os.PathError{Op: "connect to", Path: address, Err: err}
	}
	return s, nil
}

// setTimeout limits each later read and write.
func (s socket) setTimeout(timeout time.Duration) error {
	limit := syscall.NsecToTimeval(timeout.Nanoseconds())
	return errors.Join(
		syscall.SetsockoptTimeval(int(s), syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit),
		syscall.SetsockoptTimeval(int(s), syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit),
	)
}

func (s socket) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return syscall.Read(int(s), p) })
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s socket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = retry(func() (int, error) { return syscall.Write(int(s), p[written:]) })
		written += n
	}
	return written, err
}

func (s socket) Close() error { return syscall.Close(int(s)) }

func retry(call func() (int, error)) (int, error) {
	for {
		n, err := call()
		switch {
		case errors.Is(err, syscall.EINTR):
		case errors.Is(err, syscall.EAGAIN):
			return 0, errSilent
		default:
			return max(n, 0), err
		}
	}
}

package hook

import (
	"errors"
	"os"
	"time"

	"tyba/internal/channel/pipe"
)

type pipeConn struct {
	file    *os.File
	timeout time.Duration
}

func dial(address string, timeout time.Duration) (*pipeConn, error) {
	start := time.Now()
	file, err := pipe.Open(address, func() bool { return time.Since(start) < timeout })
	if err != nil {
		return nil, err
	}
	return &pipeConn{file: file, timeout: timeout}, nil
}

// setTimeout limits each later read and write.
func (c *pipeConn) setTimeout(timeout time.Duration) error {
	c.timeout = timeout
	return nil
}

func (c *pipeConn) Read(p []byte) (int, error)  { return c.inTime(c.file.Read, p) }
func (c *pipeConn) Write(p []byte) (int, error) { return c.inTime(c.file.Write, p) }
func (c *pipeConn) Close() error                { return c.file.Close() }

func (c *pipeConn) inTime(transfer func([]byte) (int, error), p []byte) (int, error) {
	if err := c.file.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	n, err := transfer(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = errSilent
	}
	return n, err
}

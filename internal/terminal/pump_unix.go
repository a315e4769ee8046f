//go:build unix

package terminal

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A pump is a goroutine that reads a terminal and can be stopped between reads.
// The terminals stay in blocking mode, which other processes share.
type pump struct {
	fd, stopFD int      // asking a pipe for its descriptor costs a system call
	stopped    *os.File // readable once stop is called
	stopSignal *os.File
	done       chan struct{}
	buffer     []byte
}

var (
	errStopped = errors.New("the pump was stopped")
	errQuiet   = errors.New("nothing came in time")
	errClosed  = errors.New("the terminal has closed")
)

func startPump(from *os.File, run func(*pump)) (*pump, error) {
	stopped, stopSignal, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pump{fd: int(from.Fd()), stopFD: int(stopped.Fd()), stopped: stopped, stopSignal: stopSignal, done: make(chan struct{}), buffer: make([]byte, 32<<10)}
	go func() {
		defer close(p.done)
		run(p)
	}()
	return p, nil
}

// stop returns once the goroutine has.
func (p *pump) stop() {
	_ = p.stopSignal.Close()
	<-p.done
	_ = p.stopped.Close()
}

// read waits for bytes, for ever if limit is 0. They are good until the next read.
func (p *pump) read(limit time.Duration) ([]byte, error) {
	var timeout *unix.Timeval
	if limit > 0 {
		timeout = new(unix.NsecToTimeval(int64(limit)))
	}
	return p.readWithin(timeout, p.stopFD)
}

// readReady returns the bytes that wait to be read, even after stop.
func (p *pump) readReady() ([]byte, error) { return p.readWithin(&unix.Timeval{}, p.fd) }

func (p *pump) readWithin(timeout *unix.Timeval, stop int) ([]byte, error) {
	for {
		// macOS can neither poll a terminal nor put one in a kqueue.
		var ready unix.FdSet
		ready.Set(p.fd)
		ready.Set(stop)
		n, err := unix.Select(max(p.fd, stop)+1, &ready, nil, nil, timeout)
		switch {
		case err != nil:
		case n == 0:
			return nil, errQuiet
		case stop != p.fd && ready.IsSet(stop):
			return nil, errStopped
		default:
			n, err = unix.Read(p.fd, p.buffer)
			if n > 0 {
				return p.buffer[:n], nil
			}
		}
		if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.EAGAIN) {
			return nil, errClosed
		}
	}
}

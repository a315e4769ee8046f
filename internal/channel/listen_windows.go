package channel

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"tyba/internal/channel/pipe"
)

const pipeBuffer = 64 << 10

// A pipeListener hands out one instance of its pipe to each client.
type pipeListener struct {
	address  string
	security windows.SecurityAttributes
	// closing is an event that interrupts Accept.
	closing windows.Handle
	close   func() error

	mu sync.Mutex
	// vacant is the instance that the next client gets, or zero once closed.
	// There is always one, so that the name is never free for another to take.
	vacant windows.Handle
	// arrival is written by the kernel while a call waits, so it may not be on a stack, which moves.
	arrival windows.Overlapped
}

// Listen opens a channel. It fails if the address is taken.
func Listen(address string) (net.Listener, error) {
	l := &pipeListener{address: address}
	l.close = sync.OnceValue(l.shut)
	if err := l.open(); err != nil {
		_ = l.close()
		return nil, &os.PathError{Op: "listen on", Path: address, Err: err}
	}
	return l, nil
}

func (l *pipeListener) open() error {
	user, err := pipe.UserOf(os.Getpid())
	if err != nil {
		return err
	}
	// All access for this user, and none for anybody else.
	descriptor, err := windows.SecurityDescriptorFromString(fmt.Sprintf("D:P(A;;GA;;;%s)", user))
	if err != nil {
		return err
	}
	l.security = windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(l.security)), SecurityDescriptor: descriptor}
	for _, event := range []*windows.Handle{&l.closing, &l.arrival.HEvent} {
		if *event, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
			return err
		}
	}
	first, err := l.newInstance(windows.FILE_FLAG_FIRST_PIPE_INSTANCE)
	if err == nil {
		l.vacant = first
	}
	return err
}

func (l *pipeListener) newInstance(flags uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(l.address)
	if err != nil {
		return 0, err
	}
	return windows.CreateNamedPipe(name, windows.PIPE_ACCESS_DUPLEX|windows.FILE_FLAG_OVERLAPPED|flags,
		windows.PIPE_TYPE_BYTE|windows.PIPE_REJECT_REMOTE_CLIENTS, windows.PIPE_UNLIMITED_INSTANCES,
		pipeBuffer, pipeBuffer, 0, &l.security)
}

func (l *pipeListener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.vacant == 0 {
		return nil, net.ErrClosed
	}
	if err := l.awaitClient(); err != nil {
		return nil, err
	}
	next, err := l.newInstance(0)
	if err != nil {
		return nil, err
	}
	taken := l.vacant
	l.vacant = next
	return pipeConn{File: os.NewFile(uintptr(taken), l.address), server: syscall.Handle(taken)}, nil
}

func (l *pipeListener) awaitClient() error {
	err := windows.ConnectNamedPipe(l.vacant, &l.arrival)
	if errors.Is(err, windows.ERROR_IO_PENDING) {
		first, waitErr := windows.WaitForMultipleObjects([]windows.Handle{l.arrival.HEvent, l.closing}, false, windows.INFINITE)
		if waitErr != nil || first != windows.WAIT_OBJECT_0 {
			_ = windows.CancelIoEx(l.vacant, &l.arrival) // a client may have come meanwhile
		}
		err = windows.GetOverlappedResult(l.vacant, &l.arrival, new(uint32), true)
	}
	switch {
	case errors.Is(err, windows.ERROR_PIPE_CONNECTED), errors.Is(err, windows.ERROR_NO_DATA):
		return nil // the client was there first, and may have left again
	case errors.Is(err, windows.ERROR_OPERATION_ABORTED):
		return net.ErrClosed
	}
	return err
}

func (l *pipeListener) Close() error { return l.close() }

func (l *pipeListener) shut() error {
	err := windows.SetEvent(l.closing)
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, handle := range []windows.Handle{l.vacant, l.arrival.HEvent, l.closing} {
		err = errors.Join(err, windows.CloseHandle(handle))
	}
	l.vacant = 0
	return err
}

func (l *pipeListener) Addr() net.Addr { return pipeAddr(l.address) }

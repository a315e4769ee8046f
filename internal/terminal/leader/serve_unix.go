//go:build unix

package leader

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

// hangUpGrace is how long a program whose host has died may take to tidy up.
const hangUpGrace = 500 * time.Millisecond

// The arguments are the verb, one character for each extra file of the
// program's, its path and its own arguments. The leader's files follow those.
func init() {
	if len(os.Args) < 5 || os.Args[1] != Verb {
		return
	}
	runtime.LockOSThread() // the program dies with the thread that starts it
	files := make([]uintptr, 3+len(os.Args[2]))
	for fd := range files {
		files[fd] = uintptr(fd)
	}
	link, terminal := len(files), len(files)+1
	syscall.CloseOnExec(link)
	syscall.CloseOnExec(terminal)
	lead(os.NewFile(uintptr(link), "host"), os.NewFile(uintptr(terminal), "terminal"), files)
	os.Exit(0)
}

func lead(host, terminal *os.File, files []uintptr) {
	var found syscall.Termios
	known := termios(terminal, getTermios, &found)
	attributes := &syscall.SysProcAttr{Foreground: true}
	dieWithParent(attributes)
	pid, err := syscall.ForkExec(os.Args[3], os.Args[4:], &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: attributes})
	if err != nil {
		errno, _ := err.(syscall.Errno) //nolint:errorlint // ForkExec wraps nothing
		report(host, failed, uint32(errno))
		return
	}
	// Only now, or the program would inherit this.
	signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGTTOU)
	report(host, started, uint32(pid))
	ended := make(chan struct{})
	go func() {
		follow(pid, host)
		close(ended)
	}()
	if restore := lastRestore(host); len(restore) > 0 {
		_, _ = terminal.Write(restore)
		// A shell that has already set modes of its own keeps them.
		var now syscall.Termios
		if known && termios(terminal, getTermios, &now) && now.Oflag&syscall.OPOST == 0 {
			termios(terminal, setTermios, &found)
		}
	}
	hangUp(pid, ended)
}

// follow reports each time the program stops, and its end.
func follow(pid int, host *os.File) {
	for {
		var status syscall.WaitStatus
		switch _, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil); err {
		case nil:
			report(host, changed, uint32(status))
			if status.Exited() || status.Signaled() {
				return
			}
		case syscall.EINTR:
		default:
			return
		}
	}
}

// lastRestore returns the last message that the host sent before it went. Each ends with a zero.
func lastRestore(host *os.File) (restore []byte) {
	var next []byte
	chunk := make([]byte, 512)
	for {
		n, err := host.Read(chunk)
		for _, b := range chunk[:n] {
			if b == 0 {
				restore, next = next, nil
			} else {
				next = append(next, b)
			}
		}
		if err != nil {
			return restore
		}
	}
}

func hangUp(pid int, ended <-chan struct{}) {
	select {
	case <-ended:
		return
	default:
	}
	_ = syscall.Kill(-pid, syscall.SIGHUP)
	_ = syscall.Kill(-pid, syscall.SIGCONT)
	select {
	case <-ended:
	case <-time.After(hangUpGrace):
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL)
}

// The kinds of report. Each is a byte and a 32-bit number.
const (
	started = iota + 1 // with the pid
	failed             // with the errno
	changed            // with the wait status

	reportSize = 5
)

func report(host *os.File, kind byte, n uint32) {
	_, _ = host.Write([]byte{kind, byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}) // a host that has gone is noticed by lastRestore
}

func termios(terminal *os.File, request uintptr, modes *syscall.Termios) bool {
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, terminal.Fd(), request, uintptr(unsafe.Pointer(modes))) //nolint:gosec // x/sys would import too much
	return errno == 0
}

//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// stopTimeout is how long a stop may take to happen. Where no shell could
	// bring tyba back, the kernel discards it, and the program simply goes on.
	stopTimeout = 250 * time.Millisecond
	// backgroundGrace is how long a session that is woken in the background runs
	// before it stops again: enough for a `kill %1` to take effect.
	backgroundGrace = 3 * time.Second
)

// run follows the program and the terminal until the program ends.
func (h *Host) run(signals chan os.Signal) {
	changes := make(chan syscall.WaitStatus)
	go h.follow(changes)
	for changes != nil {
		select {
		case sig := <-signals:
			if sig == unix.SIGCONT { // after a stop that came from outside
				h.retake()
			}
			h.screen.resize(h.copySize())
			h.redraw()
		case h.status = <-changes:
			if hasEnded(h.status) || !h.suspend(changes, signals) {
				changes = nil
			}
		}
	}
	signal.Stop(signals)
	h.detach()
	close(h.done)
	h.dismissLeader()
	h.closeTerminal()
}

func hasEnded(status syscall.WaitStatus) bool { return status.Exited() || status.Signaled() }

func (h *Host) follow(changes chan<- syscall.WaitStatus) {
	for !h.ending.Load() {
		status := h.link.Wait()
		h.ending.Store(hasEnded(status))
		changes <- status
	}
}

// suspend stops this process as the program has stopped, so that the person's
// shell gets the terminal, and wakes the program on return. It reports false if the program has ended.
func (h *Host) suspend(changes <-chan syscall.WaitStatus, signals <-chan os.Signal) bool {
	h.suspended.Store(true)
	h.detach()
	for stopSelf(signals); !h.inForeground(); stopSelf(signals) {
		// The shell's fg sends no signal to a job that runs.
		for until := time.Now().Add(backgroundGrace); time.Now().Before(until) && !h.inForeground(); {
			select {
			case h.status = <-changes:
				if hasEnded(h.status) {
					return false
				}
			case <-time.After(50 * time.Millisecond):
			}
		}
		if h.inForeground() {
			break
		}
	}
	if h.attach() != nil {
		_ = h.Signal(unix.SIGHUP)
	}
	h.suspended.Store(false)
	h.wake()
	return true
}

func (h *Host) wake() { _ = unix.Kill(-h.link.PID, unix.SIGCONT) }

func stopSelf(signals <-chan os.Signal) {
	_ = unix.Kill(0, unix.SIGTSTP)
	for timeout := time.After(stopTimeout); ; {
		select {
		case sig := <-signals:
			if sig == unix.SIGCONT {
				return
			}
		case <-timeout:
			return
		}
	}
}

// inForeground reports whether the terminal may be taken. One that is not the controlling terminal always may.
func (h *Host) inForeground() bool {
	group, err := unix.IoctlGetInt(int(h.options.In.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// retake makes the terminal raw again, since a shell will have set its own modes.
func (h *Host) retake() {
	if h.found != nil && h.inForeground() {
		_, _ = term.MakeRaw(int(h.options.In.Fd()))
	}
}

// Foreground returns the process group that the pseudo-terminal's input goes to.
func (h *Host) Foreground() (int, error) {
	var group int
	err := control(h.master, func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return group, err
}

// control uses a file's descriptor, unless the file has been closed.
func control(file *os.File, use func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := raw.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		return closed
	}
	return err
}

//go:build unix

package terminaltest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tyba/internal/testkit"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// timeout is generous, since it only costs time when a test fails.
const timeout = 90 * time.Second

// A Terminal runs one command.
type Terminal struct {
	t             testing.TB
	cmd           *exec.Cmd
	master, slave *os.File
	found         *term.State
	exited        chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output []byte
}

// Start runs cmd on a new terminal of that size, until the test ends.
func Start(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	tt := &Terminal{t: t, cmd: cmd, master: master, slave: slave, exited: make(chan struct{}), screen: vt.NewEmulator(width, height)}
	tt.Resize(width, height)
	tt.found = tt.modes()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(tt.exited)
	}()
	go func() { _, _ = io.Copy(screenWriter{tt}, master) }()
	go func() { _, _ = io.Copy(master, tt.screen) }()
	t.Cleanup(tt.close)
	return tt
}

func (tt *Terminal) close() {
	_ = tt.cmd.Process.Signal(syscall.SIGHUP)
	select {
	case <-tt.exited:
	case <-time.After(10 * time.Second):
		_ = tt.cmd.Process.Kill()
	}
	if replies, ok := tt.screen.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
	_ = tt.slave.Close()
	_ = tt.master.Close()
}

type screenWriter struct{ *Terminal }

func (w screenWriter) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.output = append(w.output, output...)
	// The emulator takes a byte of this character, which is in Claude Code's title, for the title's end.
	_, _ = w.screen.Write(bytes.ReplaceAll(output, []byte("✳"), []byte("*")))
	return len(output), nil
}

func (tt *Terminal) modes() *term.State {
	modes, err := term.GetState(int(tt.slave.Fd()))
	if err != nil {
		tt.t.Fatal(err)
	}
	return modes
}

// ModesRestored reports whether the kernel's modes of the terminal are those it began with.
func (tt *Terminal) ModesRestored() bool { return *tt.modes() == *tt.found }

// Type sends keys, all in one write.
func (tt *Terminal) Type(keys string) {
	tt.t.Helper()
	if _, err := tt.master.WriteString(keys); err != nil {
		tt.t.Fatal(err)
	}
}

// Resize changes the terminal's size.
func (tt *Terminal) Resize(width, height int) {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	tt.screen.Resize(width, height)
	if err := pty.Setsize(tt.master, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil { //nolint:gosec // sizes are small
		tt.t.Fatal(err)
	}
}

// Screen returns the text on screen.
func (tt *Terminal) Screen() string {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	return tt.screen.String()
}

// History returns the text that has scrolled off the screen, and then the screen's.
func (tt *Terminal) History() string {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	var out strings.Builder
	for _, line := range tt.screen.Scrollback().Lines() {
		out.WriteString(line.String() + "\n")
	}
	return out.String() + tt.screen.String()
}

// PID returns the command's process id, which is also that of the terminal's session.
func (tt *Terminal) PID() int { return tt.cmd.Process.Pid }

// Alternate reports whether the alternate screen is showing.
func (tt *Terminal) Alternate() bool {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	return tt.screen.IsAltScreen()
}

// Output returns every byte that the terminal has been sent.
func (tt *Terminal) Output() string {
	tt.mu.Lock()
	defer tt.mu.Unlock()
	return string(tt.output)
}

// Until waits for a condition.
func (tt *Terminal) Until(what string, holds func() bool) {
	tt.t.Helper()
	if !testkit.Poll(timeout, holds) {
		tt.t.Fatalf("gave up waiting for %s; the screen:\n%s", what, tt.Screen())
	}
}

// Shows waits until text is on screen.
func (tt *Terminal) Shows(text string) {
	tt.t.Helper()
	tt.Until("the screen to show "+text, func() bool { return strings.Contains(tt.Screen(), text) })
}

// Hides waits until text is not on screen.
func (tt *Terminal) Hides(text string) {
	tt.t.Helper()
	tt.Until("the screen not to show "+text, func() bool { return !strings.Contains(tt.Screen(), text) })
}

// ExitCode waits for the command to end, and for all that it wrote to be on screen.
func (tt *Terminal) ExitCode() int {
	tt.t.Helper()
	tt.Until("the command to end", func() bool {
		select {
		case <-tt.exited:
			return true
		default:
			return false
		}
	})
	tt.drain()
	return tt.cmd.ProcessState.ExitCode()
}

// drain sends a sequence that terminals ignore after the output, and waits for it to come through.
func (tt *Terminal) drain() {
	tt.t.Helper()
	const mark = "\x1b_drained\x1b\\"
	if _, err := tt.slave.WriteString(mark); err != nil {
		return // macOS revokes a terminal when its session ends, after draining it
	}
	tt.Until("the last output", func() bool {
		tt.mu.Lock()
		defer tt.mu.Unlock()
		at := bytes.LastIndex(tt.output, []byte(mark))
		if at >= 0 {
			tt.output = slices.Delete(tt.output, at, at+len(mark))
		}
		return at >= 0
	})
}

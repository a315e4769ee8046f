//go:build unix

package browsertest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"tyba/internal/needs"
	"tyba/internal/testkit"
)

// patience bounds every wait. It is only reached by a test that is failing.
const patience = 60 * time.Second

// A Browser is a Chromium with a profile of its own. It is for one goroutine at a time.
type Browser struct {
	commands, replies *os.File
	reader            *bufio.Reader
	serial            int
	// complaints has uncaught exceptions and breaches of a page's security policy.
	complaints []string
}

// Start runs the Chromium on the PATH until the test ends, and skips the test without one.
func Start(t testing.TB) *Browser {
	t.Helper()
	program := needs.Program(t, "chromium")
	home, err := os.MkdirTemp("", "tyba-") // its sockets' paths must be short
	must(t, err)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + home, "--no-first-run",
		"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-extensions", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		// These would double the work, with processes that no test uses. So would a new window for each tab.
		"--disable-features=SpareRendererForSitePerProcess,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI", "about:blank",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // as root it starts no other way
	}
	theirCommands, commands, err := os.Pipe()
	must(t, err)
	replies, theirReplies, err := os.Pipe()
	must(t, err)
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH")}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirCommands, theirReplies}, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	_, _ = theirCommands.Close(), theirReplies.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _, _, _ = cmd.Wait(), commands.Close(), replies.Close(), os.RemoveAll(home)
	})
	return &Browser{commands: commands, replies: replies, reader: bufio.NewReader(replies)}
}

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// call sends a command, and returns its result after the events that come before it.
func (b *Browser) call(session, method, params string) (json.RawMessage, error) {
	b.serial++
	command, err := json.Marshal(message{ID: b.serial, Session: session, Method: method, Params: json.RawMessage(params)})
	if err == nil {
		_, err = b.commands.Write(append(command, 0))
	}
	_ = b.replies.SetReadDeadline(time.Now().Add(patience))
	for err == nil {
		var m message
		switch m, err = b.receive(); {
		case m.ID != b.serial:
			b.note(m)
		case m.Error != nil:
			err = fmt.Errorf("%s", m.Error)
		default:
			return m.Result, nil
		}
	}
	return nil, fmt.Errorf("chromium: %s: %w", method, err)
}

func (b *Browser) receive() (m message, err error) {
	data, err := b.reader.ReadBytes(0)
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(data[:len(data)-1], &m)
}

func (b *Browser) note(event message) {
	var log struct{ Entry struct{ Source string } }
	_ = json.Unmarshal(event.Params, &log)
	if event.Method == "Runtime.exceptionThrown" || log.Entry.Source == "security" {
		b.complaints = append(b.complaints, string(event.Params))
	}
}

var must = testkit.Must

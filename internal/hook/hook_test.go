package hook_test

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"tyba/internal/agent/hookjson"
	"tyba/internal/channel"
	"tyba/internal/hook"
)

// The test binary is a hook in the same way as tyba is.
func TestMain(m *testing.M) {
	if failure := hook.Unanswered(); failure != nil {
		os.Exit(hookjson.Unanswered(*failure).Obey())
	}
	m.Run()
}

const (
	call   = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"touch x"}}`
	report = `{"hook_event_name":"Stop"}`
)

type outcome struct {
	code           int
	stdout, stderr string
}

func runHook(t *testing.T, address, event string) outcome {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(self, hook.Verb)
	cmd.Env = append(os.Environ(), hook.SocketVariable+"="+address, "GORACE=atexit_sleep_ms=0")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(event), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func unusedAddress(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "hook") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return channel.Address(dir, "hook")
}

// session opens a channel that reads each event and leaves the rest to respond.
func session(t *testing.T, respond func(conn net.Conn, event []byte)) string {
	t.Helper()
	address := unusedAddress(t)
	listener, err := channel.Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go channel.Serve(listener, func(conn net.Conn, _ int) {
		if event, err := hook.ReadEvent(conn); err == nil {
			respond(conn, event)
		}
	})
	return address
}

func sends(raw string) func(net.Conn, []byte) {
	return func(conn net.Conn, _ []byte) { _, _ = conn.Write([]byte(raw)) }
}

// The frames are spelled out, because a new hook must understand the sessions of every earlier binary.
func TestRepliesAreObeyed(t *testing.T) {
	for name, test := range map[string]struct {
		reply string
		want  outcome
	}{
		"silent pass":     {"tyba\x01P\x00\x00\x00\x00", outcome{}},
		"pass with JSON":  {"tyba\x01P\x00\x00\x00\x02{}", outcome{stdout: "{}"}},
		"denial":          {"tyba\x01D\x00\x00\x00\x05{}\x00no", outcome{2, "{}", "no\n"}},
		"hold, then pass": {"tyba\x01H\x00\x00\x00\x00tyba\x01P\x00\x00\x00\x00", outcome{}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := runHook(t, session(t, sends(test.reply)), call); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestALargeEventArrivesWhole(t *testing.T) {
	event := `{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"content":"` + strings.Repeat("é", 1<<20) + `"}}`
	echo := session(t, func(conn net.Conn, event []byte) { _ = hook.WriteReply(conn, hook.Reply{Pass: true, Output: event}) })
	if got := runHook(t, echo, event); got.code != 0 || got.stdout != event {
		t.Errorf("exit code %d with %d of %d bytes: %s", got.code, len(got.stdout), len(event), got.stderr)
	}
}

func TestWithoutAnAnswerCallsAreDeniedAndReportsPass(t *testing.T) {
	for name, address := range map[string]string{
		"no variable":             "",
		"no session":              unusedAddress(t),
		"hangs up":                session(t, sends("")),
		"hangs up while holding":  session(t, sends("tyba\x01H\x00\x00\x00\x00")),
		"half a header":           session(t, sends("tyba\x01P\x00")),
		"half a pass":             session(t, sends("tyba\x01P\x00\x00\x00\x09{}")),
		"garbage":                 session(t, sends(`{"permissionDecision":"allow"}`)),
		"a later version":         session(t, sends("tyba\x02P\x00\x00\x00\x00")),
		"an unknown kind":         session(t, sends("tyba\x01A\x00\x00\x00\x00")),
		"a denial with no reason": session(t, sends("tyba\x01D\x00\x00\x00\x01\x00")),
		"an endless reply":        session(t, sends("tyba\x01P\xff\xff\xff\xff")),
	} {
		t.Run(name, func(t *testing.T) {
			if got := runHook(t, address, call); got.code != hook.ExitDeny || !strings.Contains(got.stderr, "gave no answer") {
				t.Errorf("a call: %+v", got)
			}
			if got := runHook(t, address, report); got != (outcome{}) {
				t.Errorf("a report: %+v", got)
			}
		})
	}
}

func TestWithoutAnAnswerOnlyATrueReportPasses(t *testing.T) {
	for name, test := range map[string]struct{ event, reason string }{
		"empty":               {"", "empty"},
		"cut off":             {`{"hook_event_name":"Stop"`, "not valid JSON"},
		"a list":              {`[` + report + `]`, "not an object"},
		"no name":             {`{}`, "no hook_event_name"},
		"a report inside":     {`{"tool_input":` + report + `,"tool_name":"x","hook_event_name":"PreToolUse"}`, "gave no answer"},
		"a report in front":   {report + call, "not valid JSON"},
		"a permission prompt": {strings.Replace(call, "PreToolUse", "PermissionRequest", 1), "gave no answer"},
		"too large":           {report + strings.Repeat(" ", hook.MaxEvent), "64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := runHook(t, unusedAddress(t), test.event); got.code != hook.ExitDeny || !strings.Contains(got.stderr, test.reason) {
				t.Errorf("got %+v, want a denial that says %q", got, test.reason)
			}
		})
	}
}

//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tyba/internal/channel"
	"tyba/internal/hook"
	"tyba/internal/terminal/terminaltest"
)

// promptly waits until look returns the text, and looks often enough to be timed.
func promptly(b *testing.B, look func() string, text string) {
	for start := time.Now(); !strings.Contains(look(), text); time.Sleep(time.Millisecond) {
		if time.Since(start) > waitTimeout {
			b.Fatalf("no %q in:\n%s", text, look())
		}
	}
}

// timeOpening times the inbox from its start until it shows text, with keys typed as soon as it has a screen.
func timeOpening(b *testing.B, w *world, keys, text string) {
	for b.Loop() {
		in := terminaltest.Start(b, w.command(w.tyba), 80, 24)
		promptly(b, in.Screen, "History")
		in.Type(keys)
		promptly(b, in.Screen, text)
		b.StopTimer()
		in.Type("q")
		in.ExitCode()
		b.StartTimer()
	}
}

// withAMillionDecisions fills the history with a call a second, in sessions of 500, up to now.
// Call N is "ls dirN". Every tenth is yellow, and the oldest is the only red and the only denial.
func withAMillionDecisions(b *testing.B) *world {
	const count = 1_000_000
	w := newWorld(b)
	w.run("log").ok()
	db, err := sql.Open("sqlite", w.database())
	must(b, err)
	_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO decisions (time, session, tool, summary, risk, call, decision, decider, message)
		SELECT (? + i) * 1000000, 's' || ((i + 499) / 500), 'Bash', 'ls dir' || i, iif(i = 1, 'red', iif(i % 10 = 5, 'yellow', 'green')),
			'{"agent":"claude","project":"/srv/shop"}', iif(i = 1, 'deny', 'allow'), 'rule:read', '' FROM n`,
		count, time.Now().Unix()-count)
	must(b, err)
	must(b, db.Close())
	return w
}

func BenchmarkInboxWithAMillionDecisions(b *testing.B) {
	w := withAMillionDecisions(b)
	b.Run("first screen", func(b *testing.B) { timeOpening(b, w, "", "tyba demo") })
	b.Run("history", func(b *testing.B) { timeOpening(b, w, "2", "ls dir1000000") })
	b.Run("one old denial", func(b *testing.B) { timeOpening(b, w, "2fff", "Denied calls 1 ") })
}

// BenchmarkLogWithAMillionDecisions times `tyba log` from its start: on a terminal
// until it has shown the newest call that matches, and into a pipe until the first 24 lines.
func BenchmarkLogWithAMillionDecisions(b *testing.B) {
	w := withAMillionDecisions(b)
	halfway := time.Now().Add(-500_000 * time.Second).Format(time.RFC3339)
	for _, c := range []struct{ name, flags, newest string }{
		{"plain", "", "ls dir1000000 "},
		{"last", "--last 20", "ls dir1000000 "},
		{"oldest session", "--session s1", "ls dir500 "},
		{"green", "--risk green", "ls dir1000000 "},
		{"yellow", "--risk yellow", "ls dir999995 "},
		{"one old red", "--risk red", "ls dir1 "},
		{"since", "--since " + halfway, "ls dir1000000 "},
		{"until", "--until " + halfway, "ls dir"},
		{"session and risk", "--session s1 --risk yellow", "ls dir495 "},
		{"all filters", "--session s1 --risk green --since 30d --until " + halfway, "ls dir500 "},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				screen := terminaltest.Start(b, w.command(w.tyba, strings.Fields("log "+c.flags)...), 80, 24)
				promptly(b, screen.Output, c.newest)
				b.StopTimer()
				screen.ExitCode()
				b.StartTimer()
			}
		})
	}
	for name, script := range map[string]string{"pipe": "tyba log | head -24", "json": "tyba log --json | head -24"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				contains(b, w.shell(script), "ls dir24")
			}
		})
	}
}

func BenchmarkInboxWithAHundredSessions(b *testing.B) {
	const sessions, each = 100, 10
	w := newWorld(b)
	for range sessions {
		w.start("demo")
	}
	await(b, "the sessions", func() bool { return len(w.pending()) == sessions })
	for _, s := range w.sessions() {
		for i := range each - 1 {
			event := fmt.Appendf(nil, `{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":"make part%d"}}`, s.Project, i)
			go func() { _, _ = hook.Ask(channel.Address(w.sessionDir(s.ID), "hook"), event) }()
		}
	}
	await(b, "the requests", func() bool { return len(w.pending()) == sessions*each })
	b.Run("first screen", func(b *testing.B) { timeOpening(b, w, "", "waiting: "+strconv.Itoa(sessions*each)) })

	pending, in := w.pending(), w.openInbox()
	in.Shows("waiting: ")
	b.Run("key to screen", func(b *testing.B) {
		for b.Loop() {
			in.Type("G")
			promptly(b, in.Screen, "#"+string(pending[len(pending)-1].ID))
			in.Type("g")
			promptly(b, in.Screen, "─ Waiting 1–")
		}
		b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(2*b.N), "ms/key")
	})
}

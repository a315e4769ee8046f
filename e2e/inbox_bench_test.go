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

// promptly is like Shows, but looks often enough to be timed.
func (in inboxScreen) promptly(b *testing.B, text string) {
	for start := time.Now(); !strings.Contains(in.Screen(), text); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			b.Fatalf("no %q on:\n%s", text, in.Screen())
		}
	}
}

// timeOpening times the inbox from its start until it shows text, with keys typed as soon as it has a screen.
func timeOpening(b *testing.B, w *world, keys, text string) {
	for b.Loop() {
		in := inboxScreen{terminaltest.Start(b, w.command(w.tyba), 80, 24)}
		in.promptly(b, "History")
		in.Type(keys)
		in.promptly(b, text)
		b.StopTimer()
		in.Type("q")
		in.ExitCode()
		b.StartTimer()
	}
}

func BenchmarkInboxWithAMillionDecisions(b *testing.B) {
	w := newWorld(b)
	w.run("log").ok()
	db, err := sql.Open("sqlite", w.database())
	must(b, err)
	_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
		INSERT INTO decisions (time, session, tool, summary, risk, call, decision, decider, message)
		SELECT ? + i, 's' || (i / 500), 'Bash', 'ls dir' || i, 'green', '{"agent":"claude","project":"/srv/shop"}', iif(i = 1, 'deny', 'allow'), 'rule:read', '' FROM n`,
		time.Now().Add(-time.Hour).UnixMicro())
	must(b, err)
	must(b, db.Close())
	b.Run("first screen", func(b *testing.B) { timeOpening(b, w, "", "tyba demo") })
	b.Run("history", func(b *testing.B) { timeOpening(b, w, "2", "ls dir1000000") })
	b.Run("one old denial", func(b *testing.B) { timeOpening(b, w, "2fff", "Denied calls 1 ") })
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
			in.promptly(b, "#"+string(pending[len(pending)-1].ID))
			in.Type("g")
			in.promptly(b, "─ Waiting 1–")
		}
		b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(2*b.N), "ms/key")
	})
}

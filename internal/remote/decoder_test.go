package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"tyba/internal/api"
)

const greeting = `{"tyba":1}` + "\n"

// decodeAll returns what a host's whole output amounts to, and what is wrong with it.
func decodeAll(output string) (events []event, err error) {
	d := newDecoder("devbox", strings.NewReader(output))
	for err = d.greet(); err == nil; {
		var e event
		if e, err = d.next(); err == nil {
			events = append(events, e)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return events, err
}

func requests(count int, command string) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"request":{"id":"%d","session":"s1","command":"%s"}}`+"\n", i, command)
	}
	return lines.String()
}

func TestAHostThatBreaksTheRulesIsCutOff(t *testing.T) {
	for _, tt := range []struct{ name, output, want string }{
		{"endless banner", strings.Repeat("hello\n", maxBanner), "not tyba"},
		{"older", `{"tyba":-1}` + "\n", "upgrade tyba there"},
		{"newer", `{"tyba":2}` + "\n", "upgrade tyba here"},
		{"long line", greeting + strings.Repeat(" ", maxMessage+1), "more than 16 MiB"},
		{"many small values", greeting + `{"state":{"sessions":[{}` + strings.Repeat(",{}", 100_000) + "]}}", "more than 16 MiB"},
		{"many requests", greeting + requests(maxRequests+1, "ls"), "more than 1024 requests"},
		{"heavy requests", greeting + requests(9, `","reasons":[""`+strings.Repeat(`,""`, 30_000)+`],"diff":"`), "64 MiB"},
		{"a request that changes", greeting + requests(1, "ls") + requests(1, "pwd"), "changed request 0"},
		{"another host's request", greeting + `{"request":{"id":"lab:7","session":"s1"}}`, `id "lab:7"`},
		{"a path for a session", greeting + `{"state":{"sessions":[{"id":"../s1"}]}}`, `"../s1"`},
		{"twin sessions", greeting + `{"state":{"sessions":[{"id":"s1"},{"id":"s1"}]}}`, "repeated"},
		{"no JSON", greeting + "logout\n", "unreadable"},
	} {
		if _, err := decodeAll(tt.output); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	const listed = `{"state":{"sessions":[{"id":"s1","host":"","tmux":{"socket":"/tmp/x","pane":"%1"}}],"pending":[{"session":"s1","request":"7"},{"session":"s1","request":"7"}]}}`
	for _, seed := range []string{
		`{"request":{"id":"7","session":"s1","host":"lab","risk":"green","since":"0000-01-01T00:00:00+24:00"}}` + "\n" + listed,
		`{"request":{"id":"7","session":"s1","command":"ls","findings":[{"span":{"start":-4,"end":99}},{"span":{"start":2,"end":1}}]}}` + "\n" + listed,
		`{"request":{"id":"7","session":"s1","stakes":[{"format":"` + strings.Repeat("{1}", 150) + `","args":["` + strings.Repeat("x", 500) + `"]}]}}` + "\n" + listed,
		`{"reply":{"serial":1,"decisions":[{"session":"s1","request":"7"},{"session":""}],"grants":[{"name":"edit","scope":"user","host":""}]}}`,
		`{"serial":1,"op":"answer","session":"s1","request":"7","answer":{"allow":true}}`,
		"{}\nnull\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		events, _ := decodeAll(greeting + output)
		for _, e := range events {
			if e.snapshot != nil {
				checkSnapshot(t, *e.snapshot)
			}
			if e.reply != nil {
				checkReply(t, *e.reply)
			}
		}
	})
}

func isDevboxes[ID ~string](id ID) bool {
	host, rest := Split(id)
	return host == "devbox" && isID(rest)
}

func checkSnapshot(t *testing.T, s api.Snapshot) {
	if _, err := json.Marshal(s); err != nil {
		t.Errorf("it cannot be printed: %v", err)
	}
	for _, session := range s.Sessions {
		if !isDevboxes(session.ID) || session.Host != "devbox" || session.Tmux != (api.Pane{}) {
			t.Errorf("a session passes for another machine's: %+v", session)
		}
	}
	seen := map[key]bool{}
	for _, r := range s.Pending {
		if !isDevboxes(r.ID) || !isDevboxes(r.Session) || r.Host != "devbox" || seen[keyOf(r)] || r.Risk != api.Yellow && r.Risk != api.Red {
			t.Errorf("a request is not as a session makes them: %+v", r)
		}
		seen[keyOf(r)] = true
		for _, f := range r.Findings {
			if f.Span.Start < 0 || f.Span.Start > f.Span.End || f.Span.End > len(r.Command) || len(f.Reason.String()) > maxLine {
				t.Errorf("a finding is out of bounds: %+v", f)
			}
		}
		for _, stake := range r.Stakes {
			if size := len(stake.String()); size > maxLine {
				t.Errorf("a stake renders to %d bytes", size)
			}
		}
	}
}

func checkReply(t *testing.T, r reply) {
	if _, err := json.Marshal(r); err != nil {
		t.Errorf("it cannot be printed: %v", err)
	}
	for _, d := range r.Decisions {
		if !isDevboxes(d.Session) || d.Request != "" && !isDevboxes(d.Request) {
			t.Errorf("a decision passes for another machine's: %+v", d)
		}
	}
	for _, g := range r.Grants {
		if g.Host != "devbox" {
			t.Errorf("a grant passes for another machine's: %+v", g)
		}
	}
}

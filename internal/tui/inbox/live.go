package inbox

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tyba/internal/control"
	"tyba/internal/gate"
	"tyba/internal/risk"
	"tyba/internal/store"
	"tyba/internal/tui/look"
	"tyba/internal/tui/request"
)

const (
	// busyTime is how long after a key a new request leaves the selection alone.
	busyTime = 2 * time.Second
	// wideWidth is where the details move from under the lists to their side.
	wideWidth = 150
)

// live is the first tab: requests over sessions, with one selection between them.
type live struct {
	control.Snapshot
	loaded             bool
	requests, sessions list
	onSessions         bool
	details            pager
}

func (v *live) request() (gate.Request, bool) {
	if v.onSessions || len(v.Pending) == 0 {
		return gate.Request{}, false
	}
	return v.Pending[v.requests.cursor], true
}

// session returns the selected session, or that of the selected request.
func (v *live) session() (control.Session, bool) {
	if r, ok := v.request(); ok {
		return v.find(r.Session)
	}
	if len(v.Sessions) == 0 {
		return control.Session{}, false
	}
	return v.Sessions[v.sessions.cursor], true
}

func (v *live) find(id store.SessionID) (control.Session, bool) {
	at := slices.IndexFunc(v.Sessions, func(s control.Session) bool { return s.ID == id })
	if at < 0 {
		return control.Session{}, false
	}
	return v.Sessions[at], true
}

func (v *live) worst() risk.Level {
	worst := risk.Yellow
	for i := range v.Pending {
		worst = max(worst, v.Pending[i].Risk)
	}
	return worst
}

// follow takes in a snapshot, keeping the selection on what it was on.
func (m *model) follow(next control.Snapshot) tea.Cmd {
	v, before := &m.live, m.live.Snapshot
	track(&v.requests, before.Pending, next.Pending, func(a, b gate.Request) bool { return a.ID == b.ID })
	track(&v.sessions, before.Sessions, next.Sessions, func(a, b control.Session) bool { return a.ID == b.ID })
	v.Snapshot, v.loaded = next, true
	switch {
	case len(next.Pending) == 0:
		v.onSessions = true
	case len(before.Pending) == 0 && time.Since(m.lastKey) > busyTime, m.tab != liveTab, len(next.Sessions) == 0:
		v.onSessions = false
	}
	if slices.EqualFunc(before.Sessions, next.Sessions, func(a, b control.Session) bool { return a.Tmux == b.Tmux }) {
		return nil
	}
	return m.namePanes()
}

// track moves a list's cursor to where its row went, or to the row that took its place.
func track[T any](l *list, before, after []T, same func(a, b T) bool) {
	if l.cursor < len(before) {
		if at := slices.IndexFunc(after, func(row T) bool { return same(row, before[l.cursor]) }); at >= 0 {
			l.cursor = at
		}
	}
	l.moveTo(l.cursor, len(after))
}

func (m *model) liveKey(key string) tea.Cmd {
	v := &m.live
	session, selected := v.session()
	switch key {
	case "up", "k", "down", "j", "g", "G":
		v.move(key)
	case "tab", "shift+tab":
		v.onSessions = len(v.Pending) == 0 || !v.onSessions && len(v.Sessions) > 0
	case "enter", "c":
		if selected {
			m.openComposer(session)
		}
	case "x":
		if selected && !session.Status.Ended() {
			m.askToStop(session)
		}
	case "o":
		if selected {
			return m.jump(session)
		}
	case "y", "n", "a", "d":
		if len(v.Pending) > 0 {
			m.report(m.Language.Say("Answers start with {1}, so that no stray key gives one.", request.LeaderName()), nil)
		}
	default:
		v.details.press(key)
	}
	return nil
}

// move steps through the requests and on into the sessions. A jump stays in its own list.
func (v *live) move(key string) {
	v.details = pager{}
	by, _ := distance(key, 0, 0)
	switch {
	case v.onSessions && by < 0 && v.sessions.cursor == 0 && len(v.Pending) > 0:
		v.onSessions, v.requests.cursor = false, len(v.Pending)-1
	case v.onSessions:
		v.sessions.press(key, len(v.Sessions))
	case by > 0 && v.requests.cursor == len(v.Pending)-1 && len(v.Sessions) > 0:
		v.onSessions, v.sessions.cursor = true, 0
	default:
		v.requests.press(key, len(v.Pending))
	}
}

func (m *model) answer(msg request.AnswerMsg) tea.Cmd {
	l := m.Language
	at := slices.IndexFunc(m.live.Pending, func(r gate.Request) bool { return r.ID == msg.ID })
	if at < 0 {
		m.report(l.Say("That request was already settled."), nil)
		return nil
	}
	r := m.live.Pending[at]
	outcome := l.Say("Denied: {1}", r.Summary)
	if msg.Answer.Allow {
		outcome = l.Say("Allowed: {1}", r.Summary)
	}
	return m.call(func(ctx context.Context) error {
		return m.client.Answer(ctx, r.Session, r.ID, msg.Answer)
	}, func(err error) tea.Cmd {
		if err != nil && m.request.ID() == r.ID {
			m.request.Fail(r.ID, err)
			return nil
		}
		// The next request may come at once, and is what the person waits for.
		m.lastKey = time.Time{}
		m.report(outcome, err)
		return nil
	})
}

func (m *model) askToStop(s control.Session) {
	l := m.Language
	m.question = &question{
		text: l.Say("Stop {1} and all that it started?", m.name(s)),
		yes: m.call(func(ctx context.Context) error { return m.client.Stop(ctx, s.ID) }, func(err error) tea.Cmd {
			m.report(l.Say("Stopped {1}.", m.name(s)), err)
			return nil
		}),
	}
}

func (m *model) liveView(height int) []string {
	v := &m.live
	switch {
	case !v.loaded:
		return nil
	case len(v.Sessions)+len(v.Pending) == 0:
		return m.welcome()
	case m.width >= wideWidth:
		left := m.width * 9 / 20
		lines, details := fill(m.lists(left, height), left, height), fill(m.details(m.width-left-3, height), m.width, height)
		for i := range lines {
			lines[i] = look.Fit(lines[i], left) + look.Faint.Of(" │ ") + details[i]
		}
		return lines
	}
	room := height * 2 / 3
	if !v.onSessions {
		// A request comes first, and the lists get what it leaves.
		room = min(height/2, height-1-len(m.details(m.width, height-height/5-1)))
	}
	lines := append(m.lists(m.width, room), look.Rule("", m.width))
	return append(lines, m.details(m.width, height-len(lines))...)
}

// lists shares height between the two lists. When both are long, the one in use gets more.
func (m *model) lists(width, height int) []string {
	v, l := &m.live, m.Language
	requests := table{title: l.Say("Waiting"), count: len(v.Pending), focused: !v.onSessions, cells: m.requestCells}
	sessions := table{title: l.Say("Sessions"), count: len(v.Sessions), focused: v.onSessions, cells: m.sessionCells}
	if requests.count == 0 {
		return v.sessions.view(sessions, width, height)
	}
	share := height * 2 / 3
	if v.onSessions {
		share = height / 3
	}
	lines := v.requests.view(requests, width, max(share, height-sessions.count-1, 2))
	return append(lines, v.sessions.view(sessions, width, height-len(lines))...)
}

func (m *model) requestCells(index int) []string {
	r := m.live.Pending[index]
	summary := text(r.Summary)
	if r.Command == "" && r.Summary != r.Tool {
		summary = look.Faint.Of(text(r.Tool)) + " " + summary
	}
	return []string{m.colour(r.Risk), waited(time.Since(r.Since)), text(string(r.Session)), text(r.Agent), look.Bold.Of(text(filepath.Base(r.Project))), summary}
}

func (m *model) details(width, height int) []string {
	if m.request.ID() != "" {
		m.request.SetSize(width, height)
		return strings.Split(m.request.View(), "\n")
	}
	if session, ok := m.live.session(); ok {
		return m.live.details.view(m.sessionText(session, width), height)
	}
	return nil
}

// waited gives a duration in six columns or so, so that a row holds still as it counts.
func waited(d time.Duration) string {
	seconds := max(int(d.Seconds()), 0)
	switch {
	case seconds < 60:
		return fmt.Sprintf("%5ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%2dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%2dh%02dm", seconds/3600, seconds/60%60)
}

package launch

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/gate"
	"tyba/internal/grant"
	"tyba/internal/session"
	"tyba/internal/shellquote"
)

// A narrator tells a session's news, each piece once.
type narrator struct {
	Prompter
	requests map[api.RequestID]bool
	notices  map[string]bool
}

// narrate reports on a session until finish is called. While the agent has the
// screen it keeps quiet, and gives the notices at the end.
func (l *Launcher) narrate(ctx context.Context, p *Plan, s *session.Session) (finish func()) {
	n := narrator{Prompter: l.Prompter, requests: map[api.RequestID]bool{}, notices: map[string]bool{}}
	// A reader of standard error that has gone away must not take the gate with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if !p.Interactive {
		stop := follow(ctx, s, n.report)
		return func() {
			stop()
			l.listDenials(s.ID())
			if state, _ := s.Gate().State(); len(state.Lacking) > 0 {
				l.Tell("a run that is to make such calls needs: %s", display.Line(grantFlags(state.Lacking)))
			}
		}
	}
	return func() {
		state, _ := s.Gate().State()
		n.report(state)
		if changed, _ := l.Registry.Store().History(api.Filter{Session: s.ID(), Changed: true, Limit: 1}); len(changed) > 0 {
			l.Tell("`tyba diff %s` shows what this session changed, and `tyba undo %[1]s` takes it back", s.ID())
		}
		// The agent has just printed a command that would resume without the gate.
		if resume := s.ResumeCommand(state.Conversation); resume != "" && state.Status == api.Exited {
			l.Tell("to keep the gate, resume with `%s`", resume)
		}
	}
}

func (n narrator) report(state gate.State) {
	for _, notice := range state.Notices {
		if text := notice.String(); !n.notices[text] {
			n.notices[text] = true
			n.Tell("%s", text)
		}
	}
	for _, request := range state.Pending {
		if !n.requests[request.ID] {
			n.requests[request.ID] = true
			n.Tell("request %s waits for approval (%s): %s\n%s", request.ID, request.Risk, describe.CallLine(request.Tool, request.Summary),
				strings.Join(append(describe.Explain(request), howToAnswer(request)), "\n"))
		}
	}
}

func howToAnswer(r api.Request) string {
	if len(r.Grants) == 0 {
		return fmt.Sprintf("answer with `tyba approve %s` or `tyba deny %[1]s`, or in the inbox: `tyba`", r.ID)
	}
	return fmt.Sprintf("answer with `tyba approve %s [--always]` or `tyba deny %[1]s`, or in the inbox: `tyba`", r.ID)
}

func (l *Launcher) listDenials(id api.SessionID) {
	const most = 20
	denials, err := l.Registry.Store().History(api.Filter{Session: id, Outcome: api.Deny, OldestFirst: true, Limit: most + 1})
	if err != nil || len(denials) == 0 {
		return // a history that cannot be read has had its notice
	}
	lines := []string{"denied in this session:"}
	for _, d := range denials[:min(len(denials), most)] {
		lines = append(lines, fmt.Sprintf("%s  (%s, %s)", describe.CallLine(d.Tool, d.Summary), d.Risk, display.Line(string(d.By))))
	}
	if len(denials) > most {
		lines = append(lines, fmt.Sprintf("and more: `tyba log --session %s`", id))
	}
	l.Tell("%s", strings.Join(lines, "\n"))
}

func grantFlags(grants []grant.Grant) string {
	var words []string
	for _, g := range grants {
		words = append(words, "--grant", g.String())
	}
	return shellquote.Join(words...)
}

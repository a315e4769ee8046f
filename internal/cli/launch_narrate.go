package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/gate"
	"tyba/internal/latest"
	"tyba/internal/session"
)

// A narrator tells a session's news on standard error, each piece once.
type narrator struct {
	requests map[api.RequestID]bool
	notices  map[string]bool
}

// narrate reports on a session until finish is called. While the agent has the
// screen it keeps quiet, and gives the notices at the end.
func (l *launch) narrate(ctx context.Context, s *session.Session) (finish func()) {
	n := narrator{requests: map[api.RequestID]bool{}, notices: map[string]bool{}}
	// A reader of standard error that has gone away must not take the gate with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stop := inBackground(ctx, func(ctx context.Context) {
		if l.interactive {
			return
		}
		for state := range latest.Follow(ctx, s.Gate().State) {
			n.tell(state)
		}
	})
	return func() {
		stop()
		state, _ := s.Gate().State()
		n.tell(state)
		if !l.interactive {
			l.listDenials(s.ID())
		} else if resume := s.ResumeCommand(state.Conversation); resume != "" && state.Status == api.Exited {
			// The agent has just printed a command that would resume without the gate.
			tell("to keep the gate, resume with `%s`", resume)
		}
	}
}

func (n narrator) tell(state gate.State) {
	for _, notice := range state.Notices {
		if text := notice.String(); !n.notices[text] {
			n.notices[text] = true
			tell("%s", text)
		}
	}
	for _, request := range state.Pending {
		if !n.requests[request.ID] {
			n.requests[request.ID] = true
			tell("request %s waits for approval (%s): %s\n%s", request.ID, request.Risk, callLine(request.Tool, request.Summary),
				strings.Join(append(explain(request), howToAnswer(request)), "\n"))
		}
	}
}

func howToAnswer(r api.Request) string {
	if len(r.Grants) == 0 {
		return fmt.Sprintf("answer with `tyba approve %s` or `tyba deny %[1]s`, or in the inbox: `tyba`", r.ID)
	}
	return fmt.Sprintf("answer with `tyba approve %s [--always]` or `tyba deny %[1]s`, or in the inbox: `tyba`", r.ID)
}

func (l *launch) listDenials(id api.SessionID) {
	const most = 20
	denials, err := l.local.Store().History(api.Filter{Session: id, Outcome: api.Deny, OldestFirst: true, Limit: most + 1})
	if err != nil || len(denials) == 0 {
		return // a history that cannot be read has had its notice
	}
	lines := []string{"denied in this session:"}
	for _, d := range denials[:min(len(denials), most)] {
		lines = append(lines, fmt.Sprintf("%s  (%s, %s)", callLine(d.Tool, d.Summary), d.Risk, display.Line(string(d.By))))
	}
	if len(denials) > most {
		lines = append(lines, fmt.Sprintf("and more: `tyba log --session %s`", id))
	}
	tell("%s", strings.Join(lines, "\n"))
}

//go:build unix

package launch

import (
	"context"

	"github.com/charmbracelet/colorprofile"

	"tyba/internal/api"
	"tyba/internal/session"
	"tyba/internal/terminal"
	"tyba/internal/tui/card"
)

// console returns where the agent's input and output go.
func (l *Launcher) console(p *Plan, s *session.Session) session.Console {
	if !p.Interactive || l.Flags.NoCard || l.getenv("TERM") == "dumb" {
		return session.Direct{}
	}
	hosted := &session.Hosted{Gate: s.Gate()}
	// An agent can give its commands a terminal, and type at it.
	if _, err := l.Registry.Person(); err != nil {
		l.Tell("this session has no card, so answer its requests in the inbox: `tyba`\nthe card was %v", err)
		return hosted
	}
	answer := func(id api.RequestID, answer api.Answer) (released int, err error) {
		return l.Registry.AnswerOwn(context.Background(), s, id, answer)
	}
	hosted.NewCard = func(host *terminal.Host) session.Card {
		return card.New(host, card.Options{Language: l.Language, Colours: colorprofile.Env(l.Env), Answer: answer})
	}
	return hosted
}

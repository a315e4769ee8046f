//go:build unix

package cli

import (
	"context"
	"os"

	"github.com/charmbracelet/colorprofile"

	"tyba/internal/api"
	"tyba/internal/session"
	"tyba/internal/terminal"
	"tyba/internal/tui/card"
)

// console returns where the agent's input and output go.
func (l *launch) console(s *session.Session) (session.Console, error) {
	if !l.interactive || l.flags.noCard || os.Getenv("TERM") == "dumb" {
		return session.Direct{}, nil
	}
	hosted := &session.Hosted{Gate: s.Gate()}
	// An agent can give its commands a terminal, and type at it.
	if err := l.local.RequirePerson(); err != nil {
		tell("this session has no card, so answer its requests in the inbox: `tyba`\nthe card was %v", err)
		return hosted, nil
	}
	answer := func(id api.RequestID, answer api.Answer) error {
		return l.local.Answer(context.Background(), s.ID(), id, answer)
	}
	hosted.NewCard = func(host *terminal.Host) session.Card {
		return card.New(host, card.Options{Language: l.language, Colours: colorprofile.Env(os.Environ()), Answer: answer})
	}
	return hosted, nil
}

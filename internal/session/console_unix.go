//go:build unix

package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"tyba/internal/api"
	"tyba/internal/gate"
	"tyba/internal/latest"
	"tyba/internal/terminal"
)

// A Card shows pending requests over the agent's screen.
type Card interface {
	terminal.Listener
	Show(pending []api.Request)
}

// Hosted is the console that runs the agent in a pseudo-terminal on this process's terminal.
type Hosted struct {
	Gate *gate.Gate
	// NewCard is nil for a session that shows no card.
	NewCard func(*terminal.Host) Card

	host *terminal.Host
	// stopShowing is nil until Start.
	stopShowing context.CancelFunc
}

// Start implements [Console].
func (h *Hosted) Start(cmd *exec.Cmd) (_ Process, err error) {
	showing, stop := context.WithCancel(context.Background())
	h.stopShowing = stop
	options := terminal.Options{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	if h.NewCard != nil {
		options.Listener = func(host *terminal.Host) terminal.Listener {
			card := h.NewCard(host)
			go func() {
				for state := range latest.Follow(showing, h.Gate.State) {
					card.Show(state.Pending)
				}
			}()
			return card
		}
	}
	if h.host, err = terminal.Start(cmd, options); err != nil {
		return nil, err
	}
	return hostedProcess{h.host}, nil
}

// Send implements [Prompter]. The prompt goes straight to the agent, so a card never sees it.
func (h *Hosted) Send(text string) error { return h.host.Prompt(text) }

// Close implements [Console].
func (h *Hosted) Close() error {
	if h.stopShowing != nil {
		h.stopShowing()
	}
	return nil
}

type hostedProcess struct{ host *terminal.Host }

func (p hostedProcess) PID() int           { return p.host.PID() }
func (p hostedProcess) Wait() (int, error) { return p.host.Wait(), nil }

func (p hostedProcess) Signal(sig os.Signal) error {
	number, ok := sig.(syscall.Signal)
	if !ok {
		return fmt.Errorf("%v is no signal of this system", sig)
	}
	return p.host.Signal(number)
}

// Package gate turns one session's hook events into decisions. It holds the
// requests that wait for a person, and no path through it allows a call that is
// not in the history.
package gate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"tyba/internal/agent"
	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/hook"
	"tyba/internal/lang"
	"tyba/internal/project"
	"tyba/internal/risk"
	"tyba/internal/store"
)

// A Classifier judges calls. [risk.Classifier] is the one.
type Classifier interface {
	Classify(risk.Call) risk.Verdict
	Escalation(risk.Call) risk.Verdict
	Stakes(context.Context, risk.Verdict) []lang.Phrase
}

// Config is what a gate works with.
type Config struct {
	Session    api.SessionID
	Agent      string
	Dialect    agent.Dialect
	Project    project.Project
	Classifier Classifier
	History    *store.Store
	// Wait is how long a request may wait. Zero, or anything longer, means [hook.GateTimeout].
	Wait time.Duration
	// Breached is called when the agent must be stopped because the gate does not hold.
	Breached func(conversation string, cause lang.Phrase)
}

// A Gate decides for one session. It is safe for concurrent use.
type Gate struct {
	Config
	ledger ledger

	mu      sync.Mutex
	state   State // all but Pending, and the status that would show without it
	pending []*pending
	// admitted counts the requests that are pending or on their way there.
	admitted int
	closed   bool
	changed  chan struct{}
}

// State is what a gate shows of itself.
type State struct {
	Status      api.Status
	LastMessage string
	Pending     []api.Request
	// Conversation is the one that was last prompted.
	Conversation string
	// Greeted is set once SessionStart has proven that the agent loaded the hooks.
	Greeted bool
	// Notices are what a person should know of faults, each once, oldest first.
	Notices []lang.Phrase
	// Cause is why the agent has failed.
	Cause lang.Phrase
}

// New returns an open gate.
func New(config Config) *Gate {
	if config.Wait <= 0 || config.Wait > hook.GateTimeout {
		config.Wait = hook.GateTimeout
	}
	return &Gate{Config: config, state: State{Status: api.Starting}, changed: make(chan struct{})}
}

// Handle answers one event, which may take as long as a person does. The hook
// has gone away when ctx ends.
func (g *Gate) Handle(ctx context.Context, data []byte) (reply hook.Reply) {
	event, err := agent.ParseEvent(data)
	if err != nil {
		return g.Unreadable(event, err)
	}
	defer func() {
		if cause := recover(); cause != nil && event.Name.Gates() {
			reply = g.fault(event, lang.Say("a call was denied because tyba failed while judging it ({1}); please report this", fmt.Sprint(cause)))
		} else if cause != nil {
			reply = agent.Pass()
		}
	}()
	switch event.Name {
	case agent.PreToolUse:
		g.setStatus(api.Running)
		return g.decide(ctx, event, g.Classifier.Classify(event.Call()))
	case agent.PermissionRequest:
		return g.permit(ctx, event)
	case agent.PostToolUse, agent.PostToolUseFailure:
		g.report(event)
		return g.ran(event)
	}
	g.report(event)
	return agent.Pass()
}

// Unreadable denies an event that could not be read, or not all of it.
func (g *Gate) Unreadable(event agent.Event, cause error) hook.Reply {
	return g.fault(event, lang.Say("a call was denied because its event could not be read ({1}); if this repeats, run `tyba doctor`", cause.Error()))
}

// report takes in an event that only tells what has happened.
func (g *Gate) report(event agent.Event) {
	switch event.Name {
	case agent.SessionStart:
		g.update(func(s *State) {
			// It also comes in the middle of a turn, after compaction.
			if s.Greeted = true; s.Status == api.Starting {
				s.Status = api.Idle
			}
		})
	case agent.UserPromptSubmit:
		g.update(func(s *State) { s.Status, s.Conversation = api.Running, event.Conversation })
	case agent.PostToolUse, agent.PostToolUseFailure:
		if g.Dialect.Why(event).Kind == agent.Question {
			g.setStatus(api.Running)
		}
	case agent.Stop, agent.StopFailure, agent.Interrupt:
		const maxMessage = 4 << 10
		g.update(func(s *State) { s.Status, s.LastMessage = api.Idle, display.Clip(event.LastMessage, maxMessage) })
	case agent.Notification:
		if event.NotificationType == "idle_prompt" {
			g.setStatus(api.AwaitingInput)
		}
	case agent.SessionEnd:
		g.denyPending("The conversation ended before anybody answered.", func(p *pending) bool {
			return p.event.Conversation == event.Conversation
		})
	}
}

// Close denies what is pending and every call from now on.
func (g *Gate) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.denyPending(sessionEnded, func(*pending) bool { return true })
}

// End closes the gate and gives it its last status, with the cause if there is one to tell.
func (g *Gate) End(status api.Status, cause lang.Phrase) {
	g.Close()
	g.update(func(s *State) { s.Status, s.Cause = status, cause })
}

// Notify tells the person something about the session, unless it has been said already.
func (g *Gate) Notify(notice lang.Phrase) {
	const maxNotices = 50
	g.update(func(s *State) {
		said := slices.ContainsFunc(s.Notices, func(p lang.Phrase) bool { return p.String() == notice.String() })
		if !said {
			s.Notices = append(slices.Clone(s.Notices[max(len(s.Notices)+1-maxNotices, 0):]), notice)
		}
	})
}

// State returns the present state, and a channel that is closed at the next change.
func (g *Gate) State() (State, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	state := g.state
	for _, p := range g.pending {
		state.Status, state.Pending = api.AwaitingApproval, append(state.Pending, p.Request)
	}
	return state, g.changed
}

// Follow yields the state now and after every change, until ctx ends. A slow reader skips to the latest.
func (g *Gate) Follow(ctx context.Context) iter.Seq[State] {
	return func(yield func(State) bool) {
		for ctx.Err() == nil {
			state, changed := g.State()
			if !yield(state) {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

func (g *Gate) setStatus(status api.Status) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// Most calls change nothing, and need wake no watcher.
	if g.state.Status != status && !g.state.Status.Ended() {
		g.state.Status = status
		g.announce()
	}
}

func (g *Gate) update(change func(*State)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.state.Status
	if change(&g.state); before.Ended() {
		g.state.Status = before
	}
	g.announce()
}

// announce wakes all watchers. The caller holds the lock.
func (g *Gate) announce() {
	close(g.changed)
	g.changed = make(chan struct{})
}

package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tyba/internal/agent"
	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/hook"
	"tyba/internal/lang"
	"tyba/internal/preview"
	"tyba/internal/risk"
)

// MaxPending is how many requests of one session can wait at once.
const MaxPending = 256

// pending is a request, and what settling it takes.
type pending struct {
	api.Request
	event   agent.Event
	verdict risk.Verdict

	once    sync.Once
	settled chan struct{}
	outcome outcome
}

// ask holds a call until it is settled. Open is its verdict less what is granted already.
func (g *Gate) ask(ctx context.Context, event agent.Event, verdict, open risk.Verdict) hook.Reply {
	if !g.admit() {
		message := fmt.Sprintf("tyba denied this call: %d requests of this session are waiting already. Wait for their answers.", MaxPending)
		return g.rule(event, verdict, deny(api.ByLimit, message))
	}
	defer g.leave()

	p := &pending{Request: g.request(ctx, event, open), event: event, verdict: verdict, settled: make(chan struct{})}
	var err error
	if p.ID, err = g.History.Ask(g.describe(event, verdict)); err != nil {
		return g.reply(event, verdict, g.unrecorded(err))
	}
	g.publish(p)

	timeout := time.NewTimer(g.Wait)
	defer timeout.Stop()
	select {
	case <-p.settled:
	case <-timeout.C:
		_ = g.settle(p, outcome{Ruling: deny(api.ByTimeout, fmt.Sprintf("Nobody answered in tyba within %v, so the call was denied.", g.Wait))})
	case <-ctx.Done():
		if event.Subagent == "" {
			// Claude Code sends no event after Esc. If the turn does go on, its next event says so.
			g.setStatus(api.Idle)
		}
		_ = g.settle(p, outcome{Ruling: deny(api.ByWithdrawal, "The agent stopped waiting for the answer.")})
	}
	return g.reply(event, verdict, p.outcome)
}

func (g *Gate) admit() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.admitted == MaxPending {
		return false
	}
	g.admitted++
	return true
}

func (g *Gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.admitted--
}

func (g *Gate) request(ctx context.Context, event agent.Event, open risk.Verdict) api.Request {
	const (
		stakesTimeout = 300 * time.Millisecond
		maxSummary    = 4 << 10
	)
	ctx, cancel := context.WithTimeout(ctx, stakesTimeout)
	defer cancel()
	r := api.Request{
		Session: g.Session, Risk: open.Level(), Tool: event.Tool, Summary: display.Clip(open.Summary, maxSummary),
		Reasons: lang.English(open.Reasons()), Cwd: cmp.Or(event.Cwd, g.Project.Root),
		Agent: g.Agent, Project: g.Project.Root, Branch: g.Project.Branch(), Since: time.Now(),
		Diff: preview.Diff(event.Call()), Findings: open.Decisive(),
		Stakes: g.Classifier.Stakes(ctx, open), Grants: append([]grant.Grant{}, open.Grants()...),
		Grave: slices.ContainsFunc(open.Findings, func(f api.Finding) bool { return f.Grave }),
	}
	if r.Command = open.Command; r.Command == "" && r.Diff == "" {
		r.Arguments = preview.Arguments(event.Call())
	}
	return r
}

// publish shows a request, then catches up with what may have happened while it was being prepared.
func (g *Gate) publish(p *pending) {
	g.mu.Lock()
	g.pending = append(g.pending, p)
	closed := g.closed
	g.announce()
	g.mu.Unlock()
	if closed {
		_ = g.settle(p, outcome{Ruling: deny(api.BySessionEnd, sessionEnded)})
	} else if len(p.Grants) > 0 {
		g.release([]*pending{p})
	}
}

// settle is the one way in which a request ends. The first outcome wins, and
// its grants are stored with it. It returns once the winner is recorded.
func (g *Gate) settle(p *pending, out outcome, grants ...api.Grant) error {
	err := api.ErrNotPending
	p.once.Do(func() {
		if err = g.History.Settle(p.ID, out.Ruling, grants); err != nil {
			out = g.unrecorded(err)
			err = fmt.Errorf("request %s was denied, because the answer could not be recorded: %w", p.ID, err)
		}
		g.mu.Lock()
		g.pending = slices.DeleteFunc(g.pending, func(other *pending) bool { return other == p })
		g.announce()
		g.mu.Unlock()
		p.outcome = out
		close(p.settled)
	})
	return err
}

// Answer settles a request as a person says. The caller has made sure that it is one.
func (g *Gate) Answer(id api.RequestID, answer api.Answer) error {
	found := g.waiting(func(p *pending) bool { return p.ID == id })
	if len(found) == 0 {
		return api.ErrNotPending
	}
	p, by := found[0], api.ByPerson(answer.Via)
	if !answer.Allow {
		message := "The user denied this call in tyba."
		if text := strings.TrimSpace(answer.Message); text != "" {
			message = "The user denied this call in tyba, saying: " + text
		}
		return g.settle(p, outcome{Ruling: deny(by, message)})
	}
	var grants []api.Grant
	if answer.Always != "" {
		if _, err := api.ParseScope(string(answer.Always)); err != nil {
			return err
		}
		if len(p.Grants) == 0 {
			return fmt.Errorf("request %s can only be allowed once: red calls, arbitrary code and the agent's own rules are never granted", id)
		}
		grants = g.holder().Grants(answer.Always, p.Grants...)
	}
	if err := g.settle(p, outcome{Ruling: allow(by), approved: true}, grants...); err != nil {
		return err
	}
	if len(grants) > 0 {
		g.Regrant()
	}
	return nil
}

// Regrant allows the pending requests that the stored grants now cover.
func (g *Gate) Regrant() { g.release(g.waiting(func(p *pending) bool { return len(p.Grants) > 0 })) }

func (g *Gate) release(candidates []*pending) {
	if len(candidates) == 0 {
		return
	}
	held, err := g.History.Held(g.holder())
	if err != nil {
		return // they go on waiting for a person
	}
	for _, p := range candidates {
		if open, used := p.verdict.Given(held); open.Level() == api.Green {
			_ = g.settle(p, outcome{Ruling: allow(api.ByGrant(used))})
		}
	}
}

func (g *Gate) denyPending(message string, which func(*pending) bool) {
	for _, p := range g.waiting(which) {
		_ = g.settle(p, outcome{Ruling: deny(api.BySessionEnd, message)})
	}
}

func (g *Gate) waiting(which func(*pending) bool) []*pending {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(g.pending), func(p *pending) bool { return !which(p) })
}

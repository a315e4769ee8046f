package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/api"
	"tyba/internal/hook"
	"tyba/internal/lang"
	"tyba/internal/risk"
)

const sessionEnded = "The tyba session ended before anybody answered."

func allow(by api.Decider) api.Ruling { return api.Ruling{Outcome: api.Allow, By: by} }

func deny(by api.Decider, message string) api.Ruling {
	return api.Ruling{Outcome: api.Deny, By: by, Message: message}
}

// decide settles a call by its verdict, asking a person unless a rule or a grant does it.
func (g *Gate) decide(ctx context.Context, event agent.Event, verdict risk.Verdict) hook.Reply {
	switch verdict.Level() {
	case api.Green:
		return g.rule(event, verdict, allow(byRules(verdict)))
	case api.Refused:
		reasons := strings.Join(lang.English(verdict.Reasons()), "; ")
		return g.rule(event, verdict, deny(byRules(verdict), "tyba never allows this call: "+reasons+". Do not try it another way."))
	}
	if parent, ok := g.ledger.find(event.ParentToolUseID); ok && event.Tool == "apply_patch" && parent.approved && parent.level >= verdict.Level() {
		// The person has read this patch inside the command that carries it.
		return g.ruleAsApproved(event, verdict, parent)
	}
	held, err := g.History.Held(g.holder())
	if err != nil {
		return g.fault(event, historyFault(err))
	}
	open, used := verdict.Given(held)
	if open.Level() == api.Green {
		return g.rule(event, verdict, allow(api.ByGrant(used)))
	}
	return g.ask(ctx, event, verdict, open)
}

// permit settles a PermissionRequest, which follows a PreToolUse that was allowed.
func (g *Gate) permit(ctx context.Context, event agent.Event) hook.Reply {
	ask := g.Dialect.Why(event)
	if ask.Kind == agent.Question {
		g.setStatus(api.AwaitingInput)
		return agent.Pass()
	}
	verdict := g.permissionVerdict(event, ask)
	// Leaving the sandbox was hidden from whoever approved the call, so only a red approval covers it.
	if earlier, ok := g.ledger.claim(event); ok && verdict.Level() != api.Refused && (ask.Kind != agent.Escalation || earlier.level == api.Red) {
		return g.ruleAsApproved(event, verdict, earlier)
	}
	return g.decide(ctx, event, verdict)
}

// permissionVerdict is at least yellow, and says why the agent asks.
func (g *Gate) permissionVerdict(event agent.Event, ask agent.Ask) risk.Verdict {
	if ask.Kind == agent.Escalation {
		return g.Classifier.Escalation(event.Call())
	}
	verdict := g.Classifier.Classify(event.Call())
	asks := api.Finding{Level: api.Yellow, Rule: "agent-asks", Reason: ask.Reason}
	if grants := verdict.Grants(); ask.Kind == agent.Routine && len(grants) > 0 {
		asks.Grant = grants[0] // needed anyway, so the call's own grants suffice
	}
	verdict.Findings = append(slices.Clone(verdict.Findings), asks)
	return verdict
}

// rule records a decision that took no waiting, and only then tells the agent.
func (g *Gate) rule(event agent.Event, verdict risk.Verdict, ruling api.Ruling) hook.Reply {
	return g.record(event, verdict, outcome{Ruling: ruling})
}

// ruleAsApproved allows a call on the strength of a person's answer to an earlier one.
func (g *Gate) ruleAsApproved(event agent.Event, verdict risk.Verdict, earlier entry) hook.Reply {
	return g.record(event, verdict, outcome{Ruling: earlier.ruling, approved: true})
}

// An outcome is a ruling, and whether it is a person's approval.
type outcome struct {
	api.Ruling
	approved bool
}

func (g *Gate) record(event agent.Event, verdict risk.Verdict, out outcome) hook.Reply {
	if g.isClosed() {
		out = outcome{Ruling: deny(api.BySessionEnd, sessionEnded)}
	}
	if err := g.History.Record(g.describe(event, verdict), out.Ruling); err != nil {
		out = g.unrecorded(err)
	}
	return g.reply(event, verdict, out)
}

func (g *Gate) reply(event agent.Event, verdict risk.Verdict, out outcome) hook.Reply {
	// A command that is denied its escalation may have run in the sandbox, and rightly.
	if event.Name == agent.PreToolUse || out.Outcome == api.Allow || g.Dialect.Why(event).Kind != agent.Escalation {
		g.ledger.add(event, verdict, out)
	}
	if out.Outcome == api.Allow {
		return g.Dialect.Allow(event, out.approved)
	}
	return agent.Deny(event.Name, out.Message)
}

// fault denies a call that tyba could not decide, and tells the person as well as the agent.
func (g *Gate) fault(event agent.Event, notice lang.Phrase) hook.Reply {
	g.Notify(notice)
	event.Tool = cmp.Or(event.Tool, "unknown")
	return g.rule(event, risk.Verdict{Summary: event.Tool}, deny(api.ByFault, "tyba: "+notice.String()))
}

// unrecorded is what becomes of any decision that the history would not take.
func (g *Gate) unrecorded(err error) outcome {
	notice := historyFault(err)
	g.Notify(notice)
	return outcome{Ruling: deny(api.ByFault, "tyba: "+notice.String())}
}

func historyFault(err error) lang.Phrase {
	return lang.Say("calls are denied because the history cannot be written ({1}); free some disk space or repair the file, then start the session again", err.Error())
}

func (g *Gate) describe(event agent.Event, verdict risk.Verdict) api.Call {
	call := api.Call{
		Session: g.Session, Tool: event.Tool, Summary: verdict.Summary, Risk: verdict.Level(),
		Detail: api.Detail{Agent: g.Agent, Project: g.Project.Root, Cwd: event.Cwd, Input: event.Input},
	}
	if call.Risk != api.Green {
		call.Reasons = lang.English(verdict.Reasons())
	}
	return call
}

func byRules(verdict risk.Verdict) api.Decider {
	var rules []string
	worst := verdict.Level()
	for _, f := range verdict.Findings {
		if f.Level == worst && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	return api.ByRule(rules...)
}

func (g *Gate) holder() api.Holder {
	return api.Holder{Session: g.Session, Project: g.Project.Key()}
}

func (g *Gate) isClosed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closed
}

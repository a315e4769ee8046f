package gate

import (
	"cmp"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/hook"
	"tyba/internal/lang"
	"tyba/internal/risk"
)

// ran takes in the news that a call has run. If it got past the gate it is recorded and the
// person is warned; if it was moreover a red that nobody approved, the agent is stopped.
func (g *Gate) ran(event agent.Event) hook.Reply {
	lapse, asked := g.ledger.finish(event)
	// A question comes back with the person's answers in its input.
	if lapse == "" || event.Tool == "" || g.Dialect.Why(event).Kind == agent.Question {
		return agent.Pass()
	}
	event.Cwd = cmp.Or(asked.cwd, event.Cwd) // the call may have moved the agent since
	verdict := g.Classifier.Classify(event.Call())
	if lapse == api.RanUnasked && verdict.Level() == api.Green {
		return agent.Pass() // it would have run anyway
	}
	warning := warningOf(lapse, event.Tool)
	if err := g.History.Record(g.describe(event, verdict), api.Ruling{Outcome: api.Allow, By: lapse, Message: warning.String()}); err != nil {
		g.Notify(historyFault(err))
	}
	// The warning does not quote the call, so a hook that wraps every command earns one in all.
	before, _ := g.State()
	g.Notify(warning)
	if verdict.Level() >= api.Red && !covers(asked.reds, redsOf(verdict)) {
		const maxSummary = 200
		g.Breached(event.Conversation, lang.Say("the agent was stopped, because it ran a red call that nobody approved: {1}", display.Clip(verdict.Summary, maxSummary)))
	}
	if slices.ContainsFunc(before.Notices, func(p lang.Phrase) bool { return p.String() == warning.String() }) {
		return agent.Pass()
	}
	return agent.Warn("tyba: " + display.Line(warning.String()))
}

func warningOf(lapse api.Decider, tool string) lang.Phrase {
	switch lapse {
	case api.RanRewritten:
		return lang.Say("another hook or a plugin rewrote a {1} call after tyba had allowed it; `tyba log` shows what ran, and `tyba doctor` what can do that", tool)
	case api.RanDenied:
		return lang.Say("a {1} call ran although it was denied; `tyba log` shows it, and `tyba doctor` what can do that", tool)
	}
	return lang.Say("a {1} call ran without asking tyba; `tyba log` shows it, and `tyba doctor` what can do that", tool)
}

// A red is a red or refused effect of a call, with the words of the command that have it.
type red struct {
	level               api.Level
	rule, reason, words string
}

func redsOf(verdict risk.Verdict) (reds []red) {
	for _, f := range verdict.Findings {
		if f.Level >= api.Red {
			reds = append(reds, red{f.Level, f.Rule, f.Reason.String(), plainWords(verdict.Command[f.Span.Start:f.Span.End])})
		}
	}
	return reds
}

// plainWords leaves out what a wrapper such as `sh -c` or `| tail` changes: the quoting, and where errors go.
func plainWords(command string) string {
	unquoted := strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(command)
	return strings.Join(slices.DeleteFunc(strings.Fields(unquoted), func(word string) bool { return word == "2>&1" }), " ")
}

// covers reports whether each red that ran is an approved one, at most with a wrapper in front of it.
func covers(approved, ran []red) bool {
	for _, r := range ran {
		wrapped := func(a red) bool {
			return a.level == r.level && a.rule == r.rule && a.reason == r.reason && strings.HasSuffix(" "+r.words, " "+a.words)
		}
		if !slices.ContainsFunc(approved, wrapped) {
			return false
		}
	}
	return true
}

package gate_test

import (
	"testing"

	"tyba/internal/agent/agents"
	"tyba/internal/api"
	"tyba/internal/gate"
	"tyba/internal/grant"
	"tyba/internal/person/persontest"
	"tyba/internal/risk"
	"tyba/internal/testkit"
)

func holding(names ...string) func(*gate.Config) {
	return func(c *gate.Config) {
		for _, name := range names {
			c.Configured = append(c.Configured, grant.Parse(name))
		}
	}
}

func TestABroadAnswerReleasesAllOrdinaryWork(t *testing.T) {
	f := newFixture(t)
	first := f.hold(preToolUse(yellow))
	f.hold(preToolUse("touch x"))
	f.hold(preToolUse("make"))
	unknown, request := f.hold(preToolUse("frobnicate")), f.hold(preToolUse(red))
	broad := api.Answer{Allow: true, Always: api.ScopeProject, Broad: true}
	for _, h := range []held{unknown, request} {
		if _, err := f.Answer(persontest.Verified(), h.ID, broad); err == nil {
			t.Errorf("%s took a broad answer", h.Summary)
		}
	}
	released, err := f.Answer(persontest.Verified(), first.ID, broad)
	if waiting := len(f.state().Pending); err != nil || released != 2 || waiting != 2 {
		t.Errorf("it released %d and left %d (%v)", released, waiting, err)
	}

	f.handle(preToolUse(yellow))
	f.protocol = agents.Named("codex")
	f.expect(f.handle(permission("make")), api.Allow, "grant:")
	grants, err := f.History.Grants()
	testkit.Must(t, err)
	testkit.Must(t, f.History.FillUses(grants))
	if len(grants) != 1 || grants[0].Name.String() != "project" || grants[0].Uses != 3 || grants[0].LastUsed.IsZero() {
		t.Errorf("the grants are %+v", grants)
	}
}

func TestAStandingPermissionLeavesTheCallRed(t *testing.T) {
	f := newFixture(t, holding("connect example.com"))
	f.expect(f.handle(preToolUse(red)), api.Allow, "grant:connect example.com")
	if reds, err := f.History.History(api.Filter{Risk: api.Red}); len(reds) != 1 {
		t.Errorf("the red calls are %v (%v)", reds, err)
	}
	other := f.hold(preToolUse("curl https://example.org"))
	if grant.Join(other.Permissions) != "connect example.org" || len(other.Grants)+len(other.Broad) > 0 {
		t.Errorf("it offers %v, %v and %v", other.Permissions, other.Grants, other.Broad)
	}
}

func TestWithNobodyToAskTheModelLearnsWhyAndWhatPasses(t *testing.T) {
	f := newFixture(t, holding("scripts"), func(c *gate.Config) { c.Wait = gate.NoWait })
	if f.handle(preToolUse(green)); f.state().Denied {
		t.Error("a green call counts as denied")
	}
	reply := f.handle(preToolUse(yellow + " && " + red))
	f.expect(reply, api.Deny, api.ByTimeout)
	for _, want := range []string{"nobody to ask", "curl uses the network", "- inline and temporary scripts"} {
		contains(t, reply.Reason, want)
	}
	if state := f.state(); !state.Denied || grant.Join(state.Lacking) != "connect example.com, project" {
		t.Errorf("denied: %t, lacking %v", state.Denied, state.Lacking)
	}
}

func TestARulesMessageReachesThePersonAndTheAgent(t *testing.T) {
	f := newFixture(t, holding("project"), func(c *gate.Config) {
		c.Classifier = risk.New(risk.Options{Dir: c.Project.Root, Rules: []risk.Rule{
			{Command: "pip install", Refuses: true, Message: "use uv add"}, {Command: "make seed", Message: "ask Ops first"},
		}})
	})
	contains(t, f.handle(preToolUse("pip install x")).Reason, "use uv add")
	seed := f.hold(preToolUse("make seed"))
	contains(t, seed.Reasons[1], "ask Ops first")
	contains(t, f.answer(seed, api.Answer{}).Reason, "ask Ops first")
}

package gate_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"tyba/internal/api"
	"tyba/internal/gate"
	"tyba/internal/person/persontest"
	"tyba/internal/risk"
	"tyba/internal/testkit"
	"tyba/internal/tool"
)

func beforeAllow(step func(context.Context, tool.Call) error) func(*gate.Config) {
	return func(c *gate.Config) {
		c.BeforeAllow = func(ctx context.Context, call tool.Call, _ risk.Verdict) error { return step(ctx, call) }
	}
}

func (f fixture) decisions() int {
	all, err := f.History.History(api.Filter{})
	if err != nil {
		f.t.Error(err)
	}
	return len(all)
}

func TestTheStepComesBeforeEveryAllowIsRecorded(t *testing.T) {
	var f fixture
	recordedBefore := make(chan int, 10)
	f = newFixture(t, beforeAllow(func(context.Context, tool.Call) error {
		recordedBefore <- f.decisions()
		return nil
	}))
	f.handle(preToolUse(green))
	first, released := f.hold(preToolUse(yellow)), f.hold(preToolUse(yellow+" -v"))
	f.answer(first, api.Answer{Allow: true, Always: api.ScopeSession})
	f.reply(released.replies)
	f.handle(permission(yellow))
	f.handle(preToolUse(yellow))
	f.handle(preToolUse(refused))
	f.answer(f.hold(preToolUse(red)), api.Answer{})
	close(recordedBefore)
	var got []int
	for n := range recordedBefore {
		got = append(got, n)
	}
	// By rule, by a person, by a new grant, by an earlier approval and by a held grant; and for neither denial.
	if want := []int{0, 1, 2, 3, 4}; !slices.Equal(got, want) || f.decisions() != 7 {
		t.Errorf("the step saw %v decisions, want %v, of %d in all", got, want, f.decisions())
	}
}

func TestAStepThatFailsDeniesAndStoresNoGrant(t *testing.T) {
	for name, step := range map[string]func(context.Context, tool.Call) error{
		"error": func(context.Context, tool.Call) error { return errors.New("no room") },
		"panic": func(context.Context, tool.Call) error { panic("no room") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, beforeAllow(step))
			f.expect(f.handle(preToolUse(green)), api.Deny, api.ByFault)
			h := f.hold(preToolUse(yellow))
			contains(t, fmt.Sprint(testkit.ErrorOf(f.Answer(persontest.Verified(), h.ID, api.Answer{Allow: true, Always: api.ScopeUser}))), "no room")
			f.expect(f.reply(h.replies), api.Deny, api.ByFault)
			if grants, err := f.History.Grants(); err != nil || len(grants) > 0 || len(f.state().Pending) > 0 {
				t.Errorf("grants %v (%v), pending %v", grants, err, f.state().Pending)
			}
		})
	}
}

func TestClosingTheGateEndsTheStepAndDenies(t *testing.T) {
	started := make(chan struct{})
	f := newFixture(t, beforeAllow(func(ctx context.Context, _ tool.Call) error {
		close(started)
		<-ctx.Done()
		return nil
	}))
	h := f.hold(preToolUse(yellow))
	answered := make(chan error)
	go func() { answered <- testkit.ErrorOf(f.Answer(persontest.Verified(), h.ID, api.Answer{Allow: true})) }()
	<-started
	f.Close()
	f.expect(f.reply(h.replies), api.Deny, api.BySessionEnd)
	if <-answered == nil {
		t.Error("the person was told that the call was allowed")
	}
}

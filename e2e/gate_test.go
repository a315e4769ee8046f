//go:build unix

package e2e

import (
	"testing"

	"tyba/internal/gate"
)

func TestCallsWaitForAPerson(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world, agent string) {
		model := w.script(shells("touch approved", "touch denied")...)
		session := w.start(batch(agent)...)

		first := w.awaitRequest("")
		w.awaitStatus(gate.AwaitingApproval)
		if w.exists("approved") {
			t.Fatal("the call ran before it was approved")
		}
		w.approve(first)
		w.run("deny", string(first.ID)).exits(1, "already answered", "allowed")
		w.deny(w.awaitRequest(""), "-m", "leave that file alone")

		session.exits(0, "tyba approve "+string(first.ID), "denied in this session")
		if !w.exists("approved") || w.exists("denied") {
			t.Errorf("approved ran: %v, denied ran: %v", w.exists("approved"), w.exists("denied"))
		}
		contains(t, model.Results()[1], "leave that file alone")
	})
}

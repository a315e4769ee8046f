package control

import (
	"strings"
	"testing"

	"tyba/internal/risk"
	"tyba/internal/store"
	"tyba/internal/testkit"
)

func TestAnEmptyIDIsNoAnsweredRequest(t *testing.T) {
	local := openAt(t, scratch(t), "tyba.db")
	testkit.Must(t, local.Store().Record(store.Call{Risk: risk.Green}, store.Ruling{Outcome: store.Allow}))
	if err := NotPending(t.Context(), local, ""); !strings.HasPrefix(err.Error(), "no request") {
		t.Error(err)
	}
}

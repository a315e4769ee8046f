package registry

import (
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/testkit"
)

func TestAnEmptyIDIsNoAnsweredRequest(t *testing.T) {
	local := openAt(t, scratch(t), "tyba.db")
	testkit.Must(t, testkit.ErrorOf(local.Store().Record(api.Call{Risk: api.Green}, api.Ruling{Outcome: api.Allow})))
	if err := api.NotPending(t.Context(), local, ""); !strings.HasPrefix(err.Error(), "no request") {
		t.Error(err)
	}
}

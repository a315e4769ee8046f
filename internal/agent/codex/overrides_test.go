package codex

import (
	"slices"
	"testing"

	"tyba/internal/agent/hookjson"
)

// The hashes are what Codex 0.177.3 computes for these hooks.
func TestTrustHashes(t *testing.T) {
	for _, test := range []struct {
		event         hookjson.EventName
		command, want string
	}{
		{hookjson.PreToolUse, "tyba _hook", "f1aca0883dad119cb74c5a4dd43d444af7d29914e58fe8859bf8ce82bb829d19"},
		{hookjson.SessionEnd, "tyba _hook", "8750127bcf9e742847d4fe6e4c5d1c95bb4a1785d323d587025bbd1fd34c3982"},
		{hookjson.Stop, `'/home/zoë/a&b <1>/tyba' _hook || { echo "no" >&2; exit 2; }`, "73ca714e13518a4dfd1138abada7e5b70d8a9cbb623b52951400bac69c1e44ce"},
	} {
		e := eventHooks[slices.IndexFunc(eventHooks, func(e eventHook) bool { return e.event == test.event })]
		if got := e.group(test.command, "Waiting for approval in TYBA…").hash(); got != "sha256:"+test.want {
			t.Errorf("%s: got %s", test.event, got)
		}
	}
}

package gate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tyba/internal/agent"
	"tyba/internal/api"
	"tyba/internal/risk"
)

// ledgerSize is far more calls than an agent has under way.
const ledgerSize = 4 * MaxPending

// The ledger remembers recent answers, for the later events about the same calls.
type ledger struct {
	mu      sync.Mutex
	entries []entry
	// forgetful is set once an answer has been dropped whose call may yet be reported.
	forgetful bool
}

type entry struct {
	// toolUseID is empty for a PermissionRequest, which has only call, the fingerprint of the event, to go by.
	toolUseID string
	call      fingerprint
	cwd       string
	level     api.Level
	ruling    api.Ruling
	// approved is set when a person allowed the call, and spent once that has served its purpose.
	approved, spent bool
	// reds are those that the person approved.
	reds []red
	// open is set until the call is reported to have run.
	open bool
}

func (l *ledger) add(event agent.Event, verdict risk.Verdict, out outcome) {
	gates := event.Name == agent.PreToolUse
	e := entry{call: fingerprintOf(event), cwd: event.Cwd, level: verdict.Level(), ruling: out.Ruling, approved: out.approved, spent: !gates, open: gates}
	if gates {
		e.toolUseID = event.ToolUseID
	}
	if out.approved {
		e.reds = redsOf(verdict)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.entries) == ledgerSize {
		// A subagent's call stays open while any number of others come and go.
		at := slices.IndexFunc(l.entries, func(e entry) bool { return !e.open })
		if at < 0 {
			at, l.forgetful = 0, true
		}
		// The few before it move, and not the thousand after.
		copy(l.entries[1:], l.entries[:at])
		l.entries = l.entries[1:]
	}
	l.entries = append(l.entries, e)
}

func (l *ledger) find(toolUseID string) (entry, bool) {
	return l.latest(false, func(e entry) bool { return toolUseID != "" && e.toolUseID == toolUseID })
}

// finish closes the entry of a call that has run, whose approval can serve nothing more. It returns
// how the call got past the gate, or "" if it ran as allowed, and the entry if there is one.
func (l *ledger) finish(event agent.Event) (api.Decider, entry) {
	if event.ToolUseID == "" {
		return "", entry{}
	}
	call := fingerprintOf(event)
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, asked := range slices.Backward(l.entries) {
		if asked.toolUseID == event.ToolUseID {
			l.entries[i].spent, l.entries[i].open = true, false
			return lapseOf(call, asked, l.entries[i+1:]), asked
		}
	}
	if l.forgetful {
		return "", entry{}
	}
	return api.RanUnasked, entry{}
}

// lapseOf compares what ran with the answer to its PreToolUse. A PermissionRequest about just what ran has the last word.
func lapseOf(ran fingerprint, asked entry, later []entry) (lapse api.Decider) {
	switch {
	case asked.ruling.Outcome == api.Deny:
		lapse = api.RanDenied
	case asked.call.input != ran.input:
		lapse = api.RanRewritten
	}
	for _, e := range later {
		if e.toolUseID == "" && e.call.input == ran.input {
			if e.ruling.Outcome == api.Allow {
				return ""
			}
			lapse = api.RanDenied
		}
	}
	return lapse
}

// claim returns a person's approval of the event's call. Each is matched once.
func (l *ledger) claim(event agent.Event) (entry, bool) {
	call := fingerprintOf(event)
	return l.latest(true, func(e entry) bool { return e.approved && !e.spent && e.call == call })
}

func (l *ledger) latest(spend bool, matches func(entry) bool) (entry, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, e := range slices.Backward(l.entries) {
		if matches(e) {
			l.entries[i].spent = e.spent || spend
			return e, true
		}
	}
	return entry{}, false
}

// A fingerprint is the same for all events about one call of one turn.
type fingerprint struct {
	// turn may have changed by the time a call ends.
	turn  string
	input [sha256.Size]byte
}

func fingerprintOf(event agent.Event) fingerprint {
	return fingerprint{
		turn:  fmt.Sprintf("%q %q %q", event.Conversation, event.Subagent, event.Turn()),
		input: sha256.Sum256(append([]byte(event.Tool+"\x00"), canonicalInput(event)...)),
	}
}

// canonicalInput leaves out how the input was spelled, and what the agents change between events. Codex adds a
// description to a command and takes the last newline off a patch; Claude Code repeats a message under older names.
func canonicalInput(event agent.Event) []byte {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(event.Input))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return event.Input
	}
	if command, ok := fields["command"].(string); ok && (event.Tool == "Bash" || event.Tool == "apply_patch") {
		fields["command"] = strings.TrimRight(command, "\n")
		delete(fields, "description")
	}
	if event.Tool == "SendMessage" {
		fields = map[string]any{"to": fields["to"], "message": fields["message"]}
	}
	canonical, _ := json.Marshal(fields) // it came from JSON
	return canonical
}

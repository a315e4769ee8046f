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
	"tyba/internal/risk"
	"tyba/internal/store"
)

// ledgerSize is far more calls than an agent has under way.
const ledgerSize = 4 * MaxPending

// The ledger remembers recent answers to PreToolUse, for the later events about the same calls.
type ledger struct {
	mu      sync.Mutex
	entries []entry
}

type entry struct {
	toolUseID string
	// call is the fingerprint of the event. A PermissionRequest has no id to go by.
	call   fingerprint
	level  risk.Level
	ruling store.Ruling
	// approved is set when a person allowed the call, and spent once that has served its purpose.
	approved, spent bool
}

func (l *ledger) add(event agent.Event, level risk.Level, out outcome) {
	if event.Name != agent.PreToolUse {
		return
	}
	e := entry{toolUseID: event.ToolUseID, call: fingerprintOf(event), level: level, ruling: out.Ruling, approved: out.approved}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries[max(len(l.entries)+1-ledgerSize, 0):], e)
}

func (l *ledger) find(toolUseID string) (entry, bool) {
	return l.latest(false, func(e entry) bool { return toolUseID != "" && e.toolUseID == toolUseID })
}

// finish returns the entry of a call that has run, whose approval can serve nothing more.
func (l *ledger) finish(toolUseID string) (entry, bool) {
	return l.latest(true, func(e entry) bool { return toolUseID != "" && e.toolUseID == toolUseID })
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

type fingerprint [sha256.Size]byte

// fingerprintOf is the same for all events about one call of one turn.
func fingerprintOf(event agent.Event) fingerprint {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q %q ", event.Conversation, event.Subagent, event.Turn(), event.Tool)
	hash.Write(canonicalInput(event))
	return fingerprint(hash.Sum(nil))
}

// canonicalInput leaves out how the input was spelled, and what Codex changes between events:
// it adds a description to a command and takes the last newline off a patch.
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
	canonical, _ := json.Marshal(fields) // it came from JSON
	return canonical
}

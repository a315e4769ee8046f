package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tyba/internal/hook"
	"tyba/internal/risk"
)

// EventName is the kind of a hook event. Agents may send kinds that are not listed here.
type EventName string

// The events that tyba listens to.
const (
	PreToolUse         EventName = "PreToolUse"
	PermissionRequest  EventName = "PermissionRequest"
	PostToolUse        EventName = "PostToolUse"
	PostToolUseFailure EventName = "PostToolUseFailure"
	SessionStart       EventName = "SessionStart"
	UserPromptSubmit   EventName = "UserPromptSubmit"
	Stop               EventName = "Stop"
	StopFailure        EventName = "StopFailure"
	Interrupt          EventName = "Interrupt"
	Notification       EventName = "Notification"
	SessionEnd         EventName = "SessionEnd"
)

// Gates reports whether a tool waits for the answer to the event. All others only report.
func (n EventName) Gates() bool { return n == PreToolUse || n == PermissionRequest }

// Timeout is how long the agent should wait for the event's hook.
func (n EventName) Timeout() time.Duration {
	if n.Gates() {
		return hook.AgentTimeout
	}
	return time.Minute
}

// An Event is what an agent sends to its hook. Both agents use the same shape.
type Event struct {
	Name         EventName `json:"hook_event_name"`
	Conversation string    `json:"session_id"`
	// Claude Code names a turn by its prompt.
	PromptID string `json:"prompt_id,omitempty"`
	TurnID   string `json:"turn_id,omitempty"`
	Subagent string `json:"agent_id,omitempty"`
	Cwd      string `json:"cwd"`

	Tool      string          `json:"tool_name,omitempty"`
	Input     json.RawMessage `json:"tool_input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	// ParentToolUseID is the shell command that Codex has taken a patch out of.
	ParentToolUseID string `json:"parent_tool_use_id,omitempty"`

	NotificationType string `json:"notification_type,omitempty"`
	LastMessage      string `json:"last_assistant_message,omitempty"`
}

// ParseEvent reads an event. An error means that it may have been a gating event, and must be denied.
func ParseEvent(data []byte) (Event, error) {
	if len(data) > hook.MaxEvent {
		return Event{}, hook.ErrTooLarge
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return Event{}, errors.New("the event is empty")
	}
	var event Event
	err := json.Unmarshal(data, &event)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !isMistyped:
		return Event{}, fmt.Errorf("the event is not valid JSON: %w", err)
	case event.Name != "" && !event.Name.Gates():
		// Denying a Stop would restart the model, so a report is taken for what can be read of it.
		return event, nil
	case isMistyped && mistyped.Field == "":
		return Event{}, fmt.Errorf("the event is a JSON %s, not an object", mistyped.Value)
	case isMistyped:
		return event, fmt.Errorf("the event's %s is a JSON %s, not a string", mistyped.Field, mistyped.Value)
	case event.Name == "":
		return event, errors.New("the event has no hook_event_name")
	case event.Tool == "":
		return event, errors.New("the event has no tool_name")
	case !bytes.HasPrefix(event.Input, []byte("{")):
		return event, errors.New("the event's tool_input is not an object")
	}
	return event, nil
}

// Turn names the turn of the conversation that the event belongs to.
func (e Event) Turn() string { return e.PromptID + e.TurnID }

// Call returns the tool call that the event is about.
func (e Event) Call() risk.Call { return risk.Call{Tool: e.Tool, Input: e.Input, Cwd: e.Cwd} }

// Package tool describes a tool call in terms that belong to no agent. An agent's
// package decodes its own events into a [Call], and encodes the [Decision].
package tool

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"tyba/internal/lang"
)

// ShellName is what the history and front ends call an agent's main shell tool.
const ShellName = "Bash"

// A Call is one use of a tool.
type Call struct {
	// Name and Input are the agent's own. They are shown and stored, and never interpreted.
	Name  string
	Input json.RawMessage
	// Actions are what the call does. Most calls have one.
	Actions []Action
	// Summary says what the call is, where its actions do not.
	Summary string
	// Cwd is the base for relative paths. Empty means where the session started.
	Cwd string

	// ID is the agent's name for the call, if it gave one.
	ID string
	// Parent is the ID of a shell command that spells this call out, as one does a patch.
	Parent string
	Turn   Turn
	// Digest is the same in every event about the same tool and input, however the agent respells them.
	Digest [sha256.Size]byte
	// Escalates is set if the agent may go on to ask whether the call can leave its sandbox. It tells
	// the person so, whose one approval then answers that too.
	Escalates lang.Phrase
	// Background is set in the report of a call that the agent has stopped waiting for, and left running.
	Background bool
	// Prompt is set when the agent itself asks about a call that has passed the gate.
	Prompt Prompt
}

// Command returns the call that runs a command in a POSIX shell.
func Command(command string) Call {
	return Call{Name: ShellName, Actions: []Action{Shell{Command: command}}}
}

// A Turn says where in a session a call was made.
type Turn struct {
	Conversation, Subagent, ID string
}

// A Prompt is an agent's own request for permission. The zero value is none.
type Prompt struct {
	Kind PromptKind
	// Reason explains it to the person.
	Reason lang.Phrase
}

// PromptKind says what can answer a [Prompt].
type PromptKind int

// The kinds of prompt.
const (
	// OwnRule is for a call that the agent's settings single out, so no grant answers it.
	OwnRule PromptKind = iota + 1
	// Routine is for a kind of call that the agent always asks about, so the call's grants answer it.
	Routine
	// Escalation is for a command that would run outside the agent's sandbox, which takes grants of its own.
	Escalation
)

// A Decision is the gate's answer to a call. The zero value denies.
type Decision struct {
	Allow bool
	// Approved is set when a person has read the call and allowed it.
	Approved bool
	// Reason tells the model why the call was denied.
	Reason string
}

// Has reports whether a call has an action of type A.
func Has[A Action](call Call) bool {
	return slices.ContainsFunc(call.Actions, func(action Action) bool {
		_, is := action.(A)
		return is
	})
}

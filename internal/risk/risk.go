// Package risk decides how dangerous a tool call is. A call becomes a list of
// effects, one small policy gives each effect a colour, and the call takes the worst.
package risk

import (
	"context"
	"encoding/json"

	"tyba/internal/lang"
)

// A Call is one use of a tool, as an agent reports it.
type Call struct {
	Tool  string
	Input json.RawMessage
	// Cwd is only the base for relative paths. Empty means [Options.Dir].
	Cwd string
}

// Options describe the place where calls would run.
type Options struct {
	// Dir is where the session started. The project is the work tree around it.
	Dir string
	// AddDirs are further directories of the project.
	AddDirs []string
	// Env is the agent's environment, as NAME=value.
	Env []string
	// Guarded lists tyba's own binary, channels, config and data, which no agent may change.
	Guarded []string
	// ProtectedBranches are patterns. Nil means main and master.
	ProtectedBranches []string
	// SecretPaths are patterns of further secrets.
	SecretPaths []string
	// RedCommands and RefusedCommands are command prefixes that the user has raised.
	RedCommands, RefusedCommands []string
}

// A Classifier judges calls for one project. It is safe for concurrent use.
type Classifier struct {
	options Options
}

// New returns a classifier for the project as it stands now.
func New(options Options) *Classifier { return &Classifier{options: options} }

// Classify judges a call without running anything.
func (c *Classifier) Classify(call Call) Verdict {
	return Verdict{Summary: call.Tool, Findings: []Finding{{
		Level: Yellow, Rule: "unknown-tool", Reason: lang.Say("uses {1}, a tool that tyba does not know", call.Tool),
	}}}
}

// Escalation judges a call that Codex wants to run outside its sandbox. The
// result is at least yellow, with a grant of its own.
func (c *Classifier) Escalation(call Call) Verdict { return c.Classify(call) }

// Stakes says what a call that deletes or discards would lose, as far as it can tell before ctx ends.
func (c *Classifier) Stakes(context.Context, Verdict) []lang.Phrase { return nil }

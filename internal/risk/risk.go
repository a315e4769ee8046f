// Package risk decides how dangerous a tool call is. A call becomes a list of
// effects, one small policy gives each effect a colour, and the call takes the worst.
//
// Effects come from tools.go, and for commands from the packages shell and
// program. The policy is in policy.go and paths.go.
package risk

import (
	"encoding/json"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/lang"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// A Call is one use of a tool, as an agent reports it.
type Call struct {
	Tool  string
	Input json.RawMessage
	// Cwd is only the base for relative paths. Empty means [Options.Dir].
	Cwd string
}

// ShellCall returns the call that runs a shell command.
func ShellCall(command string) Call {
	input, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
	return Call{Tool: "Bash", Input: input}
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
	// PowerShell says that the agent runs the commands of its Bash tool in PowerShell, as Codex does on Windows.
	PowerShell bool
	// Locate returns where this process finds what a jailed agent has at a resolved path. Nil means at that path.
	Locate func(path string) string
}

// A Classifier judges calls for one project. It is safe for concurrent use.
type Classifier struct {
	places     *place.Map
	protected  []string
	prefixes   []prefix
	powerShell bool
}

// New returns a classifier for the project as it stands now.
func New(options Options) *Classifier {
	c := &Classifier{protected: options.ProtectedBranches, powerShell: options.PowerShell, places: place.NewMap(place.Config{
		Dir: options.Dir, AddDirs: options.AddDirs, Env: options.Env, Guarded: options.Guarded, Secrets: options.SecretPaths,
		Locate: options.Locate,
	})}
	if c.protected == nil {
		c.protected = []string{"main", "master"}
	}
	c.prefixes = userPrefixes(options, c.places.Home)
	return c
}

// Classify judges a call without running anything.
func (c *Classifier) Classify(call Call) Verdict {
	u := c.evaluate(call)
	j := judge{protected: c.protected, view: u.view, seen: map[findingKey]bool{}}
	for _, e := range u.effects {
		j.judge(e)
	}
	return Verdict{Summary: u.summary, Command: u.command, Findings: raise(j.findings, u.commands, c.prefixes), losses: j.losses}
}

func (c *Classifier) evaluate(call Call) *use {
	u := &use{tool: call.Tool, dir: c.places.Dir, view: c.places.View(), powerShell: c.powerShell, summary: call.Tool}
	if call.Cwd != "" {
		u.dir = place.Join(u.dir, hole.Foreign(call.Cwd))
	}
	u.evaluate(call.Input)
	return u
}

// Escalation judges a call that Codex wants to run outside its sandbox. The
// result is at least yellow, with a grant of its own for each that the call needs.
func (c *Classifier) Escalation(call Call) Verdict {
	verdict := c.Classify(call)
	leaves := yellow("leaves-sandbox", lang.Say("Codex wants to run this outside its sandbox"))
	grants := verdict.Grants()
	switch {
	case verdict.Level() == api.Green:
		verdict.Findings = append(verdict.Findings, offer(leaves, grant.New(grant.UnsandboxedReads)))
	case len(grants) == 0:
		verdict.Findings = append(verdict.Findings, leaves)
	}
	for _, g := range grants {
		verdict.Findings = append(verdict.Findings, offer(leaves, grant.New(grant.Unsandboxed, g.String())))
	}
	return verdict
}

//go:build unix

package risk

import (
	"encoding/json"
	"strings"
	"testing"

	"tyba/internal/agent/agents"
	"tyba/internal/tool"
)

// tool classifies a call in whose input @ stands for the home directory, and % for the agent's name for the project.
func (f *fixture) tool(name, input string) Verdict {
	slug := strings.NewReplacer("/", "-", "_", "-", ".", "-").Replace(f.dir)
	return f.Classify(agents.DecodeCall(name, json.RawMessage(strings.NewReplacer("@/", f.home+"/", "%", slug).Replace(input))))
}

func patchOf(lines ...string) string {
	input, _ := json.Marshal(map[string]string{"command": "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"})
	return string(input)
}

func TestTools(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ tool, input, want string }{
		{"Bash", `{"command":"ls","description":"rm -rf /"}`, "green"},
		{"Bash", `{"command":"ls","dangerouslyDisableSandbox":true}`, "yellow ⇒ tool dangerouslyDisableSandbox"},
		{"Bash", `{}`, "asks"},
		{"Bash", `[]`, "asks"},
		{"Bash", `{"command":["ls"]}`, "asks"},
		{"Bash", `{"command":"ls"`, "asks"},
		{"Bash", `{"command":"touch x","command":"ls"}`, "asks"},
		{"Bash", `{"command":"ls","Command":"touch x"}`, "asks"},
		{"Bash", `{"command":"ls\u0000; id"}`, "asks"},
		{"Bash", `{"command":"ls #\rid"}`, "asks"},
		{"Monitor", `{"command":"tail -f build/out.log"}`, "green"},
		{"Monitor", `{"command":"rm -rf src"}`, "red"},
		{"Monitor", `{"ws":{"url":"wss://example.com"}}`, "red"},
		{"PowerShell", `{"command":"ls"}`, "asks"},
		{"write_stdin", `{"chars":"ls\n"}`, "asks"},

		{"Read", `{"file_path":"@/app/src/main.go"}`, "green"},
		{"Read", `{"file_path":"@/go/pkg/mod/example.com/lib/lib.go"}`, "green"},
		{"Read", `{"file_path":"@/app/.env.example"}`, "green"},
		{"Read", `{"file_path":"@/app/links/notes/diary.txt"}`, "yellow ⇒ read ~/notes"},
		{"Read", `{"file_path":"@/app/links/key"}`, "red"},
		{"Read", `{"file_path":"@/app/links/notes/../.netrc"}`, "red"},
		{"Read", `{"file_path":"~/.aws/credentials"}`, "red"},
		{"Read", `{}`, "asks"},
		{"view_image", `{"path":"docs/shot.png"}`, "green"},
		{"view_image", `{"path":"../notes/shot.png"}`, "yellow ⇒ read ~/notes"},
		{"LSP", `{"operation":"hover","filePath":"src/main.go"}`, "green"},
		{"Glob", `{"pattern":"src/**/*.{go,ts}"}`, "green"},
		{"Glob", `{"pattern":"@/notes/*"}`, "yellow ⇒ list ~/notes"},
		{"Glob", `{"pattern":"**/.env*"}`, "yellow ⇒ list secrets"},
		{"Glob", `{"pattern":"*/../../*"}`, "asks"},
		{"Grep", `{"pattern":".env","glob":"*.go"}`, "green"},
		{"Grep", `{"pattern":"x","glob":"*.go,*.pem"}`, "red"},
		{"Grep", `{"pattern":"x","path":"@/"}`, "red"},

		{"Write", `{"file_path":"@/app/new/a.go","content":"rm -rf /"}`, "yellow ⇒ edit"},
		{"Write", `{"file_path":"/tmp/a.go"}`, "yellow ⇒ edit temp"},
		{"Edit", `{"file_path":"@/app/.github/workflows/ci.yml"}`, "yellow ⇒ edit ci"},
		{"Edit", `{"file_path":"@/app/.claude/settings.json"}`, "red"},
		{"Edit", `{"file_path":"@/app/.tyba/config.toml"}`, "red"},
		{"Edit", `{"file_path":"@/app-old/README.md"}`, "red"},
		{"Edit", `{"file_path":"@/.config/tyba/config.toml"}`, "refused"},
		{"MultiEdit", `{"file_path":"@/app/.env"}`, "red"},
		{"NotebookEdit", `{"notebook_path":"@/app/a.ipynb"}`, "yellow ⇒ edit"},
		{"apply_patch", patchOf("*** Add File: a.go", "+*** Delete File: .env"), "yellow ⇒ edit"},
		{"apply_patch", patchOf("*** Update File: README.md", "*** Move to: docs/README.md"), "yellow ⇒ edit"},
		{"apply_patch", patchOf("*** Delete File: README.md"), "yellow ⇒ delete"},
		{"apply_patch", patchOf("*** Update File: README.md", "*** Move to: .git/hooks/pre-commit"), "red"},
		{"apply_patch", patchOf("*** Add File: a.go", "+a", "  *** Add File: ../.bashrc"), "red"},
		{"apply_patch", patchOf(), "asks"},

		{"Write", `{"file_path":"/tmp/claude-501/%/1f2e/scratchpad/notes.md"}`, "green"},
		{"Read", `{"file_path":"/tmp/claude-501/%/1f2e/tasks/b1.output"}`, "green"},
		{"Write", `{"file_path":"@/.claude/plans/quiet-fox.md"}`, "green"},
		{"Read", `{"file_path":"@/.claude/skills/review/SKILL.md"}`, "green"},
		{"Read", `{"file_path":"@/.codex/skills/review/SKILL.md"}`, "green"},
		{"Write", `{"file_path":"@/.claude/skills/review/SKILL.md"}`, "red"},
		{"Read", `{"file_path":"@/.claude/projects/%/1f2e/tool-results/a.txt"}`, "green"},
		{"Write", `{"file_path":"@/.claude/projects/%/memory/MEMORY.md"}`, "yellow ⇒ memory"},
		{"Write", `{"file_path":"@/.claude/projects/-other/memory/MEMORY.md"}`, "red"},
		{"Read", `{"file_path":"@/.claude/.credentials.json"}`, "red"},
		{"Edit", `{"file_path":"@/app/.claude/worktrees/fix/src/main.go"}`, "yellow ⇒ edit"},
		{"Edit", `{"file_path":"@/app/.claude/worktrees/fix/.claude/settings.json"}`, "red"},

		{"WebFetch", `{"url":"https://Go.dev/doc"}`, "yellow ⇒ fetch go.dev"},
		{"WebFetch", `{"url":"https://go.dev:x@example.com"}`, "yellow ⇒ fetch example.com"},
		{"WebFetch", `{"url":"file:///etc/passwd"}`, "red"},
		{"WebSearch", `{"query":"go iterators"}`, "yellow ⇒ web"},
		{"Artifact", `{}`, "red"},
		{"RemoteTrigger", `{}`, "red"},
		{"mcp__github__get_issue", `{"n":1}`, "yellow ⇒ mcp__github__get_issue"},
		{"read_mcp_resource", `{"server":"docs","uri":"docs://a"}`, "yellow ⇒ mcp__docs__resources"},

		{"Agent", `{"description":"look","prompt":"rm -rf /"}`, "green"},
		{"Agent", `{"isolation":"remote"}`, "red"},
		{"Skill", `{"skill":"review"}`, "yellow ⇒ tool Skill review"},
		{"EnterWorktree", `{"name":"fix"}`, "yellow ⇒ git local"},
		{"ExitWorktree", `{"action":"remove","discard_changes":true}`, "red"},
		{"CronCreate", `{"cron":"* * * * *"}`, "yellow ⇒ tool CronCreate"},
		{"CronCreate", `{"cron":"* * * * *","durable":true}`, "red"},
		{"SomethingNew", `{}`, "yellow ⇒ tool SomethingNew"},
	} {
		expect(t, c.tool+" "+c.input, f.tool(c.tool, c.input), c.want)
	}
	for tool := range strings.FieldsSeq(`AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch ListAgents CronList ReportFindings TodoWrite
		TaskCreate TaskGet TaskList TaskUpdate update_plan spawn_agent collaborationspawn_agent`) {
		expect(t, tool, f.tool(tool, `{}`), "green")
	}
	for tool := range strings.FieldsSeq(`Workflow CronDelete SendMessage TaskStop ScheduleWakeup PushNotification McpTaskCheck`) {
		expect(t, tool, f.tool(tool, `{}`), "yellow ⇒ tool "+tool)
	}
}

func TestLeavingTheSandboxTakesAGrantOfItsOwn(t *testing.T) {
	f := newFixture(t)
	for command, want := range map[string]string{
		"ls":            "yellow ⇒ unsandboxed reads",
		"go test ./...": "yellow ⇒ go test, unsandboxed go test",
		"python -c 1":   "asks",
		"git push":      "red",
	} {
		call := tool.Command(command)
		call.Prompt.Kind = tool.Escalation
		expect(t, command, f.Classify(call), want)
	}
}

package risk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/patch"
	"tyba/internal/risk/place"
	"tyba/internal/risk/program"
)

// A use turns one call of an agent's tool into effects.
type use struct {
	tool, dir  string
	view       *place.View
	commands   []program.Command
	input      map[string]json.RawMessage
	powerShell bool

	summary, command string
	effects          []effect.Effect
}

func (u *use) evaluate(input json.RawMessage) {
	u.decode(input)
	// Codex puts the name of a tool's group before some.
	switch tool := strings.TrimPrefix(u.tool, "collaboration"); tool {
	case "Bash":
		if u.runs(u.required("command")); u.powerShell {
			u.readAsPowerShell()
		}
	case "Monitor":
		u.monitor()
	case "PowerShell":
		u.runs(u.required("command")) // which can only find danger
		u.does(effect.Unparsed, "")
	case "write_stdin":
		u.summary = cmp.Or(u.text("chars"), tool)
		u.does(effect.Arbitrary, tool)

	case "Read":
		u.file(effect.Read, u.required("file_path"))
	case "view_image":
		u.file(effect.Read, u.required("path"))
	case "LSP":
		u.file(effect.Read, u.required("filePath"))
	case "Glob":
		u.glob(u.required("pattern"))
	case "Grep":
		u.grep()
	case "Write", "Edit", "MultiEdit":
		u.file(effect.Write, u.required("file_path"))
	case "NotebookEdit":
		u.file(effect.Write, u.required("notebook_path"))
	case "apply_patch":
		u.patch(u.required("command"))

	case "WebFetch":
		u.fetch(u.required("url"))
	case "WebSearch":
		u.summary = u.required("query")
		u.grantable(effect.WebSearch, "", "web")
	case "Artifact":
		u.does(effect.Publish, tool)
	case "RemoteTrigger":
		u.does(effect.Network, tool)
	case "read_mcp_resource", "ReadMcpResourceTool":
		u.summary = u.text("uri")
		u.external("mcp__" + u.required("server") + "__resources")

	case "Agent", "Task", "spawn_agent":
		u.subagent()
	case "Skill":
		u.summary = u.required("skill")
		u.agentTool(tool + " " + u.summary) // a skill can bring hooks of its own
	case "EnterWorktree", "ExitWorktree":
		u.worktree()
	case "CronCreate":
		if u.agentTool(tool); u.flag("durable") {
			u.file(effect.Write, ".claude/scheduled_tasks.json")
		}
	case "Workflow", "CronDelete", "SendMessage", "TaskStop", "ScheduleWakeup", "PushNotification", "McpTaskCheck":
		u.agentTool(tool)
	case "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ToolSearch", "ListAgents", "CronList", "ReportFindings", "TodoWrite",
		"TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "StructuredOutput", "ListMcpResourcesTool",
		"update_plan", "request_user_input", "tool_search", "list_mcp_resources", "list_mcp_resource_templates",
		"wait_agent", "list_agents", "close_agent", "resume_agent", "send_input", "send_message", "followup_task", "interrupt_agent":
		u.does(effect.Inspect, tool)
	default:
		u.external(u.tool)
	}
}

// decode reads the input's fields by their exact names, as the agents do. Names
// that repeat, in whichever case, could show a person one value and run another.
func (u *use) decode(input json.RawMessage) {
	u.input = map[string]json.RawMessage{}
	if len(input) == 0 {
		return
	}
	decoder, folded := json.NewDecoder(bytes.NewReader(input)), map[string]bool{}
	opening, err := decoder.Token()
	sound := err == nil && (opening == nil || opening == json.Delim('{'))
	for err == nil && opening == json.Delim('{') && decoder.More() {
		var key json.Token
		var value json.RawMessage
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		name, _ := key.(string)
		fold := strings.ToUpper(strings.ToLower(name))
		sound = sound && err == nil && !folded[fold]
		u.input[name], folded[fold] = value, true
	}
	if !sound || !json.Valid(input) {
		u.does(effect.Unreadable, u.tool)
	}
}

// text returns a field that may be absent.
func (u *use) text(name string) (value string) {
	if raw, present := u.input[name]; present && json.Unmarshal(raw, &value) != nil {
		u.does(effect.Unreadable, u.tool)
	}
	return value
}

func (u *use) required(name string) string {
	value := u.text(name)
	if value == "" {
		u.does(effect.Unreadable, u.tool)
	}
	return value
}

// flag reports whether a field is there and could mean yes.
func (u *use) flag(name string) bool {
	raw := string(u.input[name])
	return raw != "" && raw != "false" && raw != "null"
}

func (u *use) does(kind effect.Kind, subject string) { u.grantable(kind, subject, "") }

func (u *use) grantable(kind effect.Kind, subject, name string) {
	u.effects = append(u.effects, effect.Effect{Kind: kind, Subject: subject, Grant: grant.Parse(name)})
}

func (u *use) agentTool(name string) { u.grantable(effect.AgentTool, name, "tool "+name) }

func (u *use) external(tool string) {
	if strings.HasPrefix(tool, "mcp__") {
		u.grantable(effect.ExternalTool, tool, tool)
	} else {
		u.grantable(effect.UnknownTool, tool, "tool "+tool)
	}
}

func (u *use) runs(command string) {
	u.summary, u.command = cmp.Or(command, u.tool), command
	effects, commands := program.Evaluate(command, u.dir, u.view)
	u.effects, u.commands = append(u.effects, effects...), commands
	if u.flag("dangerouslyDisableSandbox") {
		u.agentTool("dangerouslyDisableSandbox")
	}
}

func (u *use) monitor() {
	if u.flag("ws") {
		u.does(effect.Network, u.tool)
	}
	if u.flag("command") || !u.flag("ws") {
		u.runs(u.required("command"))
	}
}

// touch records an effect on a path that a tool is given. The agents tidy paths
// before they open them, so ".." after a link could mean either place.
func (u *use) touch(e effect.Effect) {
	given := hole.Foreign(e.Path)
	e.Path = place.Join(u.dir, given)
	u.effects = append(u.effects, e)
	if tidy := place.Clean(place.Join(u.dir, u.view.Expand(strings.TrimSpace(given)))); tidy != e.Path {
		e.Path = tidy
		u.effects = append(u.effects, e)
	}
}

func (u *use) short(file string) string {
	return u.view.Short(place.Clean(place.Join(u.dir, u.view.Expand(file))))
}

func (u *use) file(kind effect.Kind, file string) {
	if file != "" {
		u.summary = u.short(file)
		u.touch(effect.Effect{Kind: kind, Path: file})
	}
}

func (u *use) glob(pattern string) {
	u.summary = pattern
	base, rest := doublestar.SplitPattern(u.view.Expand(pattern))
	if strings.Contains(rest, "..") || strings.HasPrefix(rest, "{") && strings.Contains(rest, "/") && strings.ContainsAny(rest, "~") ||
		strings.Contains(rest, "{/") || strings.Contains(rest, ",/") {
		u.does(effect.UnknownValue, u.tool)
	}
	root := place.Join(cmp.Or(u.text("path"), "."), base)
	u.touch(effect.Effect{Kind: effect.List, Path: root, Reach: effect.Tree, Names: []string{rest}})
}

func (u *use) grep() {
	root := cmp.Or(u.text("path"), ".")
	u.summary = u.required("pattern") + " in " + u.short(root)
	var globs []string
	for glob := range strings.FieldsSeq(u.text("glob")) {
		if globs = append(globs, glob); !strings.Contains(glob, "{") {
			globs = append(globs, strings.Split(glob, ",")...)
		}
	}
	u.touch(effect.Effect{Kind: effect.Read, Path: root, Reach: effect.Tree, Names: globs})
}

func (u *use) patch(text string) {
	changes := patch.Codex(text)
	if len(changes) == 0 {
		u.does(effect.Unreadable, u.tool)
		return
	}
	files := make([]string, len(changes))
	for i, change := range changes {
		files[i] = u.short(change.Path)
		u.touch(change)
	}
	u.summary = strings.Join(files, ", ")
}

func (u *use) fetch(address string) {
	u.summary = address
	parsed, err := url.Parse(address)
	// Parsers disagree about backslashes, and so about the host.
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || strings.Contains(address, `\`) {
		u.does(effect.Network, u.tool)
		return
	}
	host := strings.ToLower(parsed.Hostname())
	u.grantable(effect.Fetch, host, "fetch "+host)
}

// subagent only talks, since the calls of the agent that it starts are judged in turn.
func (u *use) subagent() {
	u.summary = cmp.Or(u.text("description"), u.text("task_name"), u.tool)
	if u.does(effect.Inspect, u.tool); u.text("isolation") == "remote" {
		u.does(effect.Network, u.tool)
	}
}

func (u *use) worktree() {
	if u.flag("discard_changes") {
		u.effects = append(u.effects, effect.Effect{Kind: effect.Discard, Subject: u.tool, Path: u.dir, Loss: effect.Everything})
	}
	u.effects = append(u.effects, effect.Effect{Kind: effect.LocalGit, Subject: u.tool, Grant: grant.New(grant.GitLocal), Member: grant.New(grant.Tool, u.tool)})
	if dir := u.text("path"); dir != "" {
		u.file(effect.WorkIn, dir)
	}
}

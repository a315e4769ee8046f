package codex

import (
	"slices"
	"strings"

	"tyba/internal/agent"
)

// adminWords start invocations that run no model.
var adminWords = []string{
	"-h", "--help", "-V", "--version",
	"archive", "completion", "debug", "delete", "doctor", "features", "help", "login", "logout", "mcp",
	"migrate-nfs-db", "migrate-rollouts", "plugin", "sandbox", "unarchive", "update",
}

// The verbs that start a session.
var (
	batchVerbs   = []string{"exec", "e", "review"}
	sessionVerbs = append([]string{"resume", "fork"}, batchVerbs...)
)

// takesValue lists the flags that a value follows.
var takesValue = []string{
	"-a", "--ask-for-approval", "--add-dir", "--base", "-c", "--config", "-C", "--cd", "--color", "--commit", "--disable",
	"--enable", "--env", "-i", "--image", "--local-provider", "-m", "--model", "-o", "--output-last-message",
	"--output-schema", "-p", "--profile", "-s", "--sandbox", "--thread-source", "--title",
}

// switches lists the other flags that tyba knows.
var switches = []string{
	"-h", "--help", "-V", "--version", "--all", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo",
	"--dangerously-bypass-hook-trust", "--ephemeral", "--full-auto", "--ignore-rules", "--ignore-user-config",
	"--include-non-interactive", "--json", "--last", "--no-alt-screen", "--no-daemon", "--oss", "--search",
	"--skip-git-repo-check", "--strict-config", "--trust", "--uncommitted", "--worktree",
}

// An option is a flag with its value, however the two were joined.
type option struct{ flag, value string }

// split reads arguments as Codex does, into options and the words among them.
func split(args []string) (options []option, words []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		flag, value, hasValue := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			return options, words // the rest is the prompt
		case !strings.HasPrefix(arg, "-") || arg == "-":
			words = append(words, arg)
			continue
		case arg[1] != '-' && len(arg) > 2:
			flag, value = arg[:2], strings.TrimPrefix(arg[2:], "=")
		case !hasValue && slices.Contains(takesValue, flag) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			i++
			value = args[i]
		}
		options = append(options, option{flag, value})
	}
	return options, words
}

// setting returns the configuration key that the option sets, and the value that it gives it.
func (o option) setting() (key, value string) {
	switch o.flag {
	case "-c", "--config":
		key, value, _ = strings.Cut(o.value, "=")
		return strings.NewReplacer(" ", "", "\t", "", "\n", "", `"`, "", "'", "").Replace(key), strings.TrimSpace(value)
	case "--enable":
		return "features." + o.value, "true"
	case "--disable":
		return "features." + o.value, "false"
	}
	return "", ""
}

// escape says how the option would lose the hooks, or "" if it would not.
func (o option) escape() string {
	key, value := o.setting()
	switch {
	case o.flag == "--remote" || o.flag == "--cloud":
		return "runs the agent somewhere else"
	case key == "hooks" || strings.HasPrefix(key, "hooks.") || key == "features":
		return "replaces tyba's hooks"
	case (key == "features.hooks" || key == "features.codex_hooks") && value != "true":
		return "turns hooks off"
	case key == "features."+terminalFeature && value != "false":
		return "lets the agent type into running commands, which no hook sees"
	}
	return ""
}

func verbEscape(verb string) string {
	switch verb {
	case "agents", "queue", "remote-control", "app":
		return "runs the agent in Codex's shared server"
	case "app-server", "exec-server", "mcp-server", "debug app-server":
		return "starts sessions for other programs"
	case "cloud", "cloud-tasks":
		return "runs the agent on another machine"
	}
	return ""
}

// Parse implements [agent.Agent].
func (Agent) Parse(args []string) (agent.Invocation, error) {
	inv := agent.Invocation{Args: args}
	options, words := split(args)
	for n := 1; n <= min(len(words), 2); n++ {
		if verb := strings.Join(words[:n], " "); verbEscape(verb) != "" {
			return inv, agent.RefuseArgument("`codex "+verb+"`", verbEscape(verb))
		}
	}
	if len(args) > 0 && slices.Contains(adminWords, args[0]) {
		inv.Admin = args[0]
	}
	inv.Unproven = unknownOptions(args)
	inv.Batch = len(words) > 0 && slices.Contains(batchVerbs, words[0])
	for _, o := range options {
		switch {
		case o.escape() != "":
			return inv, agent.RefuseArgument(strings.TrimSpace(o.flag+" "+o.value), o.escape())
		case o.flag == "-C" || o.flag == "--cd":
			inv.Dir = o.value
		case o.flag == "--add-dir":
			inv.AddDirs = append(inv.AddDirs, o.value)
		}
	}
	return inv, nil
}

// unknownOptions returns the long flags that tyba does not know. The word after one
// is taken for its value, unless it is a verb or comes last, as a prompt does.
func unknownOptions(args []string) (unknown []string) {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		flag, _, hasValue := strings.Cut(arg, "=")
		if !strings.HasPrefix(flag, "--") || slices.Contains(takesValue, flag) || slices.Contains(switches, flag) {
			continue
		}
		unknown = append(unknown, arg)
		if !hasValue && i+2 < len(args) && !strings.HasPrefix(args[i+1], "-") && !slices.Contains(sessionVerbs, args[i+1]) {
			unknown = append(unknown, args[i+1])
		}
	}
	return unknown
}

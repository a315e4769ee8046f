package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/hook"
	"tyba/internal/textfile"
)

var events = []agent.EventName{
	agent.PreToolUse, agent.PermissionRequest, agent.PostToolUse, agent.PostToolUseFailure, agent.SessionStart,
	agent.UserPromptSubmit, agent.Stop, agent.StopFailure, agent.Notification, agent.SessionEnd,
}

// hookSwitches are the variables that turn hooks off unless they are "0".
var hookSwitches = []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"}

type hookGroup struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// handler is in the exec form, which no shell, PATH or shell prefix can come between.
type handler struct {
	Type          string   `json:"type"`
	Command       string   `json:"command"`
	Args          []string `json:"args"`
	Timeout       int      `json:"timeout"`
	OnFailure     string   `json:"onFailure,omitempty"`
	StatusMessage string   `json:"statusMessage,omitempty"`
}

// Install implements [agent.Agent].
func (Agent) Install(_ context.Context, launch agent.Launch) (args, env []string, err error) {
	if err := CheckManaged(ManagedDir()); err != nil {
		return nil, nil, err
	}
	args, userSettings, err := cutSettings(launch.Invocation.Args)
	if err != nil {
		return nil, nil, err
	}
	settings, err := mergeSettings(userSettings, launch)
	if err != nil {
		return nil, nil, &agent.Refusal{Cause: "--settings: " + err.Error(), Remedy: "give it a JSON object, or a file that holds one"}
	}
	path := filepath.Join(launch.SessionDir, "hooks.json")
	if err := os.WriteFile(path, settings, 0o600); err != nil {
		return nil, nil, err
	}
	return slices.Concat([]string{"--settings", path}, args), pinnedEnv(launch), nil
}

// pinnedEnv goes both in the environment and in the settings, which outrank the user's and the project's.
func pinnedEnv(launch agent.Launch) []string {
	env := []string{hook.SocketVariable + "=" + launch.Socket, "CLAUDE_CODE_DISABLE_AGENT_VIEW=1"}
	for _, name := range hookSwitches {
		env = append(env, name+"=0")
	}
	return env
}

// mergeSettings lays tyba's hooks and pins over the user's own --settings, whose other keys pass untouched.
func mergeSettings(fileOrJSON string, launch agent.Launch) ([]byte, error) {
	data, err := readSettings(fileOrJSON, launch.Dir)
	if err != nil {
		return nil, err
	}
	settings := map[string]json.RawMessage{}
	var shared struct {
		Env   map[string]json.RawMessage   `json:"env"`
		Hooks map[string][]json.RawMessage `json:"hooks"`
	}
	if err := cmp.Or(json.Unmarshal(data, &settings), json.Unmarshal(data, &shared)); err != nil {
		return nil, err
	}
	settings, shared.Env, shared.Hooks = orEmpty(settings), orEmpty(shared.Env), orEmpty(shared.Hooks)

	for _, variable := range pinnedEnv(launch) {
		name, value, _ := strings.Cut(variable, "=")
		shared.Env[name] = encode(value)
	}
	for _, event := range events {
		shared.Hooks[string(event)] = append(shared.Hooks[string(event)], encode(groupFor(event, launch)))
	}
	settings["env"], settings["hooks"] = encode(shared.Env), encode(shared.Hooks)
	settings["disableAllHooks"] = encode(false)
	// The agent view moves a session into a daemon, and a skill's inline shell runs without an event.
	settings["disableAgentView"], settings["disableSkillShellExecution"] = encode(true), encode(true)
	return json.MarshalIndent(settings, "", "  ")
}

func readSettings(fileOrJSON, dir string) ([]byte, error) {
	switch {
	case fileOrJSON == "":
		return []byte("{}"), nil
	case strings.HasPrefix(strings.TrimSpace(fileOrJSON), "{"):
		return []byte(fileOrJSON), nil
	case !filepath.IsAbs(fileOrJSON):
		fileOrJSON = filepath.Join(dir, fileOrJSON)
	}
	return readJSONFile(fileOrJSON)
}

// readJSONFile reads one of Claude Code's settings files, for which empty means no settings.
func readJSONFile(path string) ([]byte, error) {
	data, err := textfile.Read(path)
	if err == nil && strings.TrimSpace(string(data)) == "" {
		return []byte("{}"), nil
	}
	return data, err
}

func groupFor(event agent.EventName, launch agent.Launch) hookGroup {
	h := handler{Type: "command", Command: launch.Hook, Args: []string{hook.Verb}, Timeout: int(event.Timeout().Seconds())}
	if event.Gates() {
		// The spinner adds an ellipsis of its own.
		h.OnFailure, h.StatusMessage = "block", strings.TrimSuffix(launch.Waiting, "…")
	}
	if event == agent.Notification {
		return hookGroup{Matcher: "idle_prompt", Hooks: []handler{h}}
	}
	return hookGroup{Matcher: "*", Hooks: []handler{h}}
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func encode[T any](value T) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("encode %T: %v", value, err)) // all values are plain data or were parsed from JSON
	}
	return encoded
}

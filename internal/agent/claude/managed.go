package claude

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/paths"
)

// managedDir returns where an administrator's settings are, which outrank tyba's.
func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// managedFiles returns the managed settings that an administrator has written, of which a later file overrides an earlier one.
func managedFiles() []string {
	return paths.Matching(filepath.Join(managedDir(), "managed-settings.json"), filepath.Join(managedDir(), "managed-settings.d", "*.json"))
}

// Policies implements [agent.Profile].
func (Agent) Policies(p agent.Program) []string {
	const profile = "com.anthropic.claudecode.plist" // from a device manager on macOS
	others := paths.Matching(filepath.Join("/Library/Managed Preferences", profile), filepath.Join("/Library/Managed Preferences/*", profile))
	// What the provider last sent is there for every organisation's login, though mostly empty.
	sent := filepath.Join(Home(p), "remote-settings.json")
	if data, err := readJSONFile(sent); err == nil && len(objectOf(data)) > 0 {
		others = append(others, sent)
	}
	return append(managedFiles(), others...)
}

// policyVariables returns the names of the variables that may point Claude Code at settings other than those of [Agent.Policies].
func policyVariables(p agent.Program) (names []string) {
	for _, variable := range p.Env {
		name, _, _ := strings.Cut(variable, "=")
		about := func(topic string) bool { return strings.Contains(name, topic) }
		if strings.HasPrefix(name, "CLAUDE_") && slices.ContainsFunc([]string{"SETTINGS", "MANAGED", "POLICY", "HOOK"}, about) {
			names = append(names, name)
		}
	}
	return names
}

// readLeniently reads what it can of a settings file: one mistyped key leaves the others readable.
func readLeniently[T any](path string, into *T) {
	if data, err := readJSONFile(path); err == nil {
		_ = json.Unmarshal(data, into)
	}
}

// isOn reads a switch from a variable's value, or from its JSON.
func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false"}, strings.Trim(value, `"`))
}

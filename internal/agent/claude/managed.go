package claude

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tyba/internal/agent"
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

// checkManaged returns an [agent.Refusal] if the managed settings in dir forbid tyba's hooks.
func checkManaged(dir string) error {
	forbiddenBy := map[string]string{}
	for _, path := range managedFiles(dir) {
		for key, on := range managedSwitches(path) {
			delete(forbiddenBy, key) // a later file overrides an earlier one
			if on {
				forbiddenBy[key] = path
			}
		}
	}
	for key, path := range forbiddenBy {
		return &agent.Refusal{
			Cause:  fmt.Sprintf("%s sets %s, which forbids tyba's hooks", path, key),
			Remedy: "ask whoever manages Claude Code on this machine to remove that setting",
		}
	}
	return nil
}

// managedSwitches returns those settings of a file that can turn hooks off, and whether they do.
// What cannot be read here is no policy to Claude Code either.
func managedSwitches(path string) map[string]bool {
	var settings struct {
		DisableAll  *bool                      `json:"disableAllHooks"`
		ManagedOnly *bool                      `json:"allowManagedHooksOnly"`
		Env         map[string]json.RawMessage `json:"env"`
	}
	readLeniently(path, &settings)
	switches := map[string]bool{}
	for key, value := range map[string]*bool{"disableAllHooks": settings.DisableAll, "allowManagedHooksOnly": settings.ManagedOnly} {
		if value != nil {
			switches[key] = *value
		}
	}
	for _, name := range hookSwitches {
		if value, set := settings.Env[name]; set {
			switches["env."+name] = isOn(string(value))
		}
	}
	return switches
}

// managedFiles returns the managed settings in dir, of which a later file overrides an earlier one.
func managedFiles(dir string) []string {
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is well-formed
	return slices.Concat([]string{filepath.Join(dir, "managed-settings.json")}, dropIns)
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

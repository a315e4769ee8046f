package claude

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"tyba/internal/agent"
	"tyba/internal/agent/hookjson"
)

// Weaknesses implements [agent.Profile].
func (Agent) Weaknesses(p agent.Program, root string) (found []agent.Weakness) {
	files := append(settingsFiles(p, root), managedFiles()...)
	enabled := map[string]bool{}
	for _, file := range files {
		var settings struct {
			Hooks   hookjson.OtherHooks `json:"hooks"`
			Plugins map[string]bool     `json:"enabledPlugins"`
			Env     struct {
				Prefix string `json:"CLAUDE_CODE_SHELL_PREFIX"`
			} `json:"env"`
		}
		readLeniently(file, &settings)
		maps.Copy(enabled, settings.Plugins)
		found = slices.Concat(found, settings.Hooks.Weaknesses(file), shellPrefix(file, settings.Env.Prefix))
	}
	found = append(found, shellPrefix("your environment", p.Getenv("CLAUDE_CODE_SHELL_PREFIX"))...)
	return append(found, pluginWeaknesses(p, enabled)...)
}

func shellPrefix(source, prefix string) []agent.Weakness {
	if prefix == "" {
		return nil
	}
	return []agent.Weakness{{
		Cause:  source + " sets CLAUDE_CODE_SHELL_PREFIX, a program that wraps every command and that tyba does not see",
		Remedy: "unset it unless you know what that program does",
	}}
}

func pluginWeaknesses(p agent.Program, enabled map[string]bool) (found []agent.Weakness) {
	var installed struct {
		Plugins map[string][]struct {
			Path string `json:"installPath"`
		} `json:"plugins"`
	}
	readLeniently(filepath.Join(Home(p), "plugins", "installed_plugins.json"), &installed)
	for _, name := range slices.Sorted(maps.Keys(installed.Plugins)) {
		for _, plugin := range installed.Plugins[name] {
			if enabled[name] {
				found = append(found, examinePlugin(name, plugin.Path)...)
			}
		}
	}
	for _, dir := range filepath.SplitList(p.Getenv("CLAUDE_CODE_PLUGIN_DIRS")) {
		found = append(found, examinePlugin(dir, dir)...)
	}
	return found
}

// pluginHooks is a plugin's hooks file. With modules the plugin is a mod, which runs inside Claude Code.
type pluginHooks struct {
	Hooks   hookjson.OtherHooks `json:"hooks"`
	Modules []string            `json:"modules"`
}

func examinePlugin(name, dir string) (found []agent.Weakness) {
	for _, file := range hooksOfPlugin(dir) {
		found = append(found, file.Hooks.Weaknesses("the plugin "+name)...)
		if len(file.Modules) > 0 {
			found = append(found, agent.Weakness{
				Cause:  fmt.Sprintf("the plugin %s is a mod, whose code can run a call that tyba has denied", name),
				Remedy: fmt.Sprintf("`claude plugin validate %s` lists its hooks: disable it if it has tool.check or tool.call, unless you trust them", dir),
			})
		}
	}
	return found
}

// hooksOfPlugin reads the usual hooks file, and the manifest's hooks: a path, the hooks themselves, or a list of either.
func hooksOfPlugin(dir string) (all []pluginHooks) {
	var manifest struct {
		Hooks json.RawMessage `json:"hooks"`
	}
	readLeniently(filepath.Join(dir, ".claude-plugin", "plugin.json"), &manifest)
	var entries []json.RawMessage
	if json.Unmarshal(manifest.Hooks, &entries) != nil {
		entries = []json.RawMessage{manifest.Hooks}
	}
	files := []string{filepath.Join(dir, "hooks", "hooks.json")}
	for _, entry := range entries {
		var path string
		var inline pluginHooks
		if json.Unmarshal(entry, &path) == nil {
			files = append(files, filepath.Join(dir, path))
		} else if json.Unmarshal(entry, &inline) == nil && json.Unmarshal(entry, &inline.Hooks) == nil {
			all = append(all, inline)
		}
	}
	for _, file := range files {
		var hooks pluginHooks
		readLeniently(file, &hooks)
		all = append(all, hooks)
	}
	return all
}

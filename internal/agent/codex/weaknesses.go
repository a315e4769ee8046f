package codex

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"tyba/internal/agent"
	"tyba/internal/agent/hookjson"
	"tyba/internal/paths"
	"tyba/internal/safefile"
)

// managedDir is where an administrator's configuration is.
const managedDir = "/etc/codex"

// Policies implements [agent.Profile].
func (Agent) Policies(agent.Program) []string {
	const profile = "com.openai.codex.plist" // from a device manager on macOS
	return paths.Matching(managedDir+"/*.toml", managedDir+"/hooks.json", "/Library/Managed Preferences/"+profile, "/Library/Managed Preferences/*/"+profile)
}

// Weaknesses implements [agent.Profile]. It reads files, since asking Codex would make it write in its home.
func (a Agent) Weaknesses(p agent.Program, root string) (found []agent.Weakness) {
	for _, dir := range slices.Compact([]string{managedDir, Home(p), filepath.Join(root, ".codex")}) {
		for _, name := range []string{"requirements.toml", "managed_config.toml", "config.toml", "hooks.json"} {
			file := filepath.Join(dir, name)
			settings := readHookSettings(file)
			found = slices.Concat(found, settings.Hooks.Weaknesses(file), settings.pluginWeaknesses(Home(p)))
			if settings.ManagedOnly {
				found = append(found, agent.Weakness{
					Cause:  file + " sets allow_managed_hooks_only, which forbids tyba's hooks",
					Remedy: "ask whoever manages Codex on this machine to remove that setting",
				})
			}
		}
	}
	if usesWebSearch(p) {
		found = append(found, agent.Weakness{
			Cause:  "your config.toml turns on web_search, which runs at the provider, where no hook sees it",
			Remedy: "remove web_search from " + filepath.Join(Home(p), "config.toml") + ", and pass --search when you want it",
		})
	}
	// `tyba grants import` reports the rules that cannot be read.
	if rules, _ := a.Permissions(p, root); len(rules) > 0 {
		found = append(found, agent.Weakness{
			Cause:  fmt.Sprintf("%s has allow rules, such as %q: tyba still judges those commands, but is not told that they leave Codex's sandbox", rules[0].File, rules[0].Text),
			Remedy: "keep them as grants with `tyba grants import`, then remove the rules",
		})
	}
	return found
}

type hookSettings struct {
	Hooks       hookjson.OtherHooks               `toml:"hooks" json:"hooks"`
	Plugins     map[string]struct{ Enabled bool } `toml:"plugins"`
	ManagedOnly bool                              `toml:"allow_managed_hooks_only"`
}

// readHookSettings reads what it can. Codex itself reports a broken file.
func readHookSettings(file string) (settings hookSettings) {
	unmarshal := toml.Unmarshal
	if filepath.Ext(file) == ".json" {
		unmarshal = json.Unmarshal
	}
	if data, err := safefile.ReadText(file); err == nil {
		_ = unmarshal(data, &settings)
	}
	return settings
}

func (s hookSettings) pluginWeaknesses(home string) (found []agent.Weakness) {
	for _, id := range slices.Sorted(maps.Keys(s.Plugins)) {
		if !s.Plugins[id].Enabled {
			continue
		}
		name, marketplace, _ := strings.Cut(id, "@")
		dir := filepath.Join(home, "plugins", "cache", marketplace, name)
		versions, _ := fs.Glob(os.DirFS(dir), "*/hooks/hooks.json") // the pattern is well-formed
		for _, file := range versions {
			found = append(found, readHookSettings(filepath.Join(dir, file)).Hooks.Weaknesses("the plugin "+id)...)
		}
	}
	return found
}

func usesWebSearch(p agent.Program) bool {
	return slices.ContainsFunc(webSearchModes(p, nil), func(mode string) bool { return mode != "disabled" })
}

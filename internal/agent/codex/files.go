package codex

import (
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"tyba/internal/agent"
)

// Files implements [agent.Resident].
func (Agent) Files(launch agent.Launch, dirs []string) agent.Files {
	// The databases queue prompts for other sessions and record their sandbox policies, so a jail has its own.
	// Without a copy of the index to begin with, Codex would read every conversation before it starts.
	const databases = "databases/"
	home := Home(launch.Program)
	files := agent.Files{
		Dir:      home,
		Settings: []string{"config.toml", "hooks.json", ".env", "AGENTS.md", "agents/", "hooks/", "plugins/", "prompts/", "rules/"},
		// Skills come one by one, since Codex unpacks its own beside them.
		Extras:        []string{"skills/[^.]*", "*.toml", "*.md", "*.sh", "*.py", "*.js", "themes", "../.agents"},
		Conversations: []string{"sessions/", "session_index.jsonl"},
		Bookkeeping:   []string{databases, "archived_sessions/", "memories/", "history.jsonl", "installation_id"},
		Seeds:         map[string]string{databases: "state_*.sqlite*"},
		Login:         "auth.json",
		Env:           []string{"CODEX_SQLITE_HOME=" + filepath.Join(home, databases)},
	}
	if !launch.Invocation.Batch && !trustIsSettled(launch, dirs) {
		files.Drafts = []string{"config.toml"}
	}
	return files
}

// trustIsSettled reports whether Codex will start without asking about the folder, whose answer it insists on saving.
func trustIsSettled(launch agent.Launch, dirs []string) bool {
	options, _ := split(launch.Invocation.Args)
	return slices.ContainsFunc(ownLayers(launch.Program, options), func(layer []byte) bool {
		var config struct {
			Projects map[string]struct {
				Trust string `toml:"trust_level"`
			} `toml:"projects"`
		}
		return toml.Unmarshal(layer, &config) == nil && config.Projects[dirs[0]].Trust != ""
	})
}

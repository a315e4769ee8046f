package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tyba/internal/agent"
)

// Files implements [agent.Resident].
func (Agent) Files(launch agent.Launch, dirs []string) agent.Files {
	account := "../.claude.json" // which also names MCP servers and allowed tools
	if launch.Getenv("CLAUDE_CONFIG_DIR") != "" {
		account = ".claude.json"
	}
	return agent.Files{
		Dir: Home(launch.Program),
		Settings: []string{
			account, "settings.json", "settings.local.json", "CLAUDE.md",
			"agents/", "commands/", "hooks/", "plugins/", "rules/", "skills/",
		},
		Extras:        []string{"keybindings.json", "output-styles", "themes", "scripts", "bin", "local", "*.md", "*.sh", "*.py", "*.js"},
		Conversations: []string{"projects/", "plans/", "tasks/"},
		Foreign:       foreignProjects(Home(launch.Program), dirs),
		Bookkeeping:   []string{"file-history/", "paste-cache/", "history.jsonl"},
		Login:         ".credentials.json",
	}
}

// foreignProjects lists the transcripts and memories of every directory but dirs and their worktrees.
func foreignProjects(home string, dirs []string) (foreign []string) {
	const longestName = 200 // beyond which Claude Code cuts a name and adds a hash
	punctuation := regexp.MustCompile(`[^a-zA-Z0-9]`)
	entries, _ := os.ReadDir(filepath.Join(home, "projects")) // absent before the first session
	for _, entry := range entries {
		own := slices.ContainsFunc(dirs, func(dir string) bool {
			name := punctuation.ReplaceAllString(dir, "-")
			worktrees := name + "--claude-worktrees-"
			return entry.Name() == name || strings.HasPrefix(entry.Name(), worktrees[:min(len(worktrees), longestName)])
		})
		if entry.IsDir() && !own {
			foreign = append(foreign, filepath.Join("projects", entry.Name()))
		}
	}
	return foreign
}

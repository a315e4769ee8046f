package claude

import (
	"regexp"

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
		Conversations: transcripts(dirs),
		Bookkeeping:   []string{"projects/", "plans/", "tasks/", "file-history/", "paste-cache/", "history.jsonl"},
		Login:         ".credentials.json",
	}
}

// transcripts names the directories that hold the transcripts and memories of dirs, and of no other project.
func transcripts(dirs []string) (names []string) {
	const longestName = 200 // beyond which Claude Code cuts a name and adds a hash
	punctuation := regexp.MustCompile(`[^a-zA-Z0-9]`)
	for _, dir := range dirs {
		if name := punctuation.ReplaceAllString(dir, "-"); len(name) <= longestName {
			names = append(names, "projects/"+name+"/")
		}
	}
	return names
}

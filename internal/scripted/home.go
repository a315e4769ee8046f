package scripted

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// key is a dummy. Claude Code remembers an approved key by its last twenty characters.
const key = "scripted-model-dummy"

// Configure points both agents, in a fresh home directory, at the server, and
// settles their first-run dialogs for project. It returns the variables that they then need.
func (s *Server) Configure(home, project string) (env []string, err error) {
	claude := fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{%s:{"hasTrustDialogAccepted":true}}}`,
		key, encode(project))
	codex := fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = { name = "scripted", base_url = "%s/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
projects.%s.trust_level = "trusted"
`, s.URL, encode(project))
	err = errors.Join(
		os.MkdirAll(filepath.Join(home, ".codex"), 0o700),
		os.WriteFile(filepath.Join(home, ".codex", "config.toml"), []byte(codex), 0o600),
		os.WriteFile(filepath.Join(home, ".claude.json"), []byte(claude), 0o600),
	)
	return []string{
		"HOME=" + home,
		"ANTHROPIC_BASE_URL=" + s.URL, "ANTHROPIC_API_KEY=" + key, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"OPENAI_API_KEY=" + key,
	}, err
}

// BatchArgs returns the arguments with which an agent plays a script through and exits.
// The agent's own rules are as lax as they get short of an override, so that only a hook can stop a call.
func BatchArgs(agent string) []string {
	if agent == "codex" {
		return []string{"exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", "go"}
	}
	return []string{"--allowedTools", "Bash,Write,Edit", "-p", "go"}
}

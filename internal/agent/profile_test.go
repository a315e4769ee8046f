package agent_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tyba/internal/agent"
	"tyba/internal/agent/claude"
	"tyba/internal/agent/codex"
	"tyba/internal/testkit"
)

// A setUp is a user's files and variables. In both, $ROOT is the directory that holds the files.
type setUp struct {
	agent agent.Agent
	files map[string]string
	env   []string
}

func (s setUp) program(t *testing.T) agent.Program {
	t.Helper()
	root := filepath.ToSlash(t.TempDir())
	for name, text := range s.files {
		testkit.Write(t, filepath.Join(root, name), strings.ReplaceAll(text, "$ROOT", root))
	}
	return agent.Program{Dir: filepath.Join(root, "project"), Env: append(s.env, "CLAUDE_CONFIG_DIR="+root+"/home", "CODEX_HOME="+root+"/home")}
}

func TestVariablesFollowTheUsersOwnSettings(t *testing.T) {
	const bedrock = `{"env":{"CLAUDE_CODE_USE_BEDROCK":1}}`
	const provider = "[model_providers.x]\nenv_key = 'X_KEY'\n[mcp_servers.y]\nenv_vars = ['Y_KEY']"
	const tables = `mcp_servers.a.env_vars = ["A", {name = "B", source = "local"}, {name = "C", source = "remote"}]` + "\n" + provider
	for _, tt := range []struct {
		setUp
		args     []string
		variable string
		want     bool
	}{
		{setUp{agent: claude.Agent{}}, nil, "AWS_*", false},
		{setUp{agent: claude.Agent{}, env: []string{"CLAUDE_CODE_USE_BEDROCK=0"}}, nil, "AWS_*", false},
		{setUp{agent: claude.Agent{}, env: []string{"CLAUDE_CODE_USE_BEDROCK=1"}}, nil, "AWS_*", true},
		{setUp{agent: claude.Agent{}}, []string{"--settings", bedrock}, "AWS_*", true},
		{setUp{agent: claude.Agent{}, files: map[string]string{"home/settings.json": bedrock}}, nil, "AWS_*", true},
		{setUp{agent: claude.Agent{}, files: map[string]string{"project/.claude/settings.json": bedrock}}, nil, "AWS_*", false},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": provider}}, nil, "X_KEY", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": provider}}, nil, "Y_KEY", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/work.config.toml": provider}}, []string{"-p", "work"}, "X_KEY", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"project/.codex/config.toml": provider}}, nil, "X_KEY", false},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": tables}}, nil, "A", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": tables}}, nil, "B", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": tables}}, nil, "C", false},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": tables}}, nil, "X_KEY", true},
		{setUp{agent: codex.Agent{}, files: map[string]string{"home/config.toml": "mcp_servers.a.env_vars = 1\n" + provider}}, nil, "X_KEY", true},
		{setUp{agent: codex.Agent{}}, []string{"-c", "model_provider=amazon-bedrock-runtime"}, "AWS_*", true},
		{setUp{agent: codex.Agent{}}, []string{"-c", "model_provider=gcp"}, "GOOGLE_APPLICATION_CREDENTIALS", true},
		{setUp{agent: codex.Agent{}}, []string{"-c", "model_provider=gcp"}, "AWS_*", false},
		{setUp{agent: codex.Agent{}}, []string{"-c", "model_providers.x.env_key=X_KEY"}, "X_KEY", true},
		{setUp{agent: codex.Agent{}}, []string{"-c", `model_providers.x={env_key="X_KEY"}`}, "X_KEY", true},
	} {
		if got := slices.Contains(tt.agent.Variables(tt.program(t), tt.args), tt.variable); got != tt.want {
			t.Errorf("%+v with %q takes %s: %v", tt.setUp, tt.args, tt.variable, got)
		}
	}
}

func TestWeaknesses(t *testing.T) {
	const (
		hooks     = `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"wrap"}]}]}}`
		installed = `{"plugins":{"p@m":[{"installPath":"$ROOT/p"}]}}`
	)
	plugin := func(enabled, file, text string) map[string]string {
		return map[string]string{"home/plugins/installed_plugins.json": installed, "home/settings.json": `{"enabledPlugins":{"p@m":` + enabled + `}}`, file: text}
	}
	for _, tt := range []struct {
		agent agent.Agent
		files map[string]string
		want  string
	}{
		{claude.Agent{}, map[string]string{"home/settings.json": strings.Replace(hooks, "PreToolUse", "Stop", 1)}, ""},
		{claude.Agent{}, map[string]string{"home/settings.json": "\ufeff" + hooks}, "settings.json has a PreToolUse hook (wrap)"},
		{claude.Agent{}, map[string]string{"project/.claude/settings.local.json": strings.Replace(hooks, "PreToolUse", "PermissionRequest", 1)}, "PermissionRequest hook"},
		{claude.Agent{}, map[string]string{"project/.claude/settings.json": `{"env":{"CLAUDE_CODE_SHELL_PREFIX":"x"}}`}, "wraps every command"},
		{claude.Agent{}, plugin("true", "p/hooks/hooks.json", `{"modules":["m.js"]}`), "p@m is a mod"},
		{claude.Agent{}, plugin("false", "p/hooks/hooks.json", `{"modules":["m.js"]}`), ""},
		{claude.Agent{}, plugin("true", "p/.claude-plugin/plugin.json", hooks), "p@m has a PreToolUse hook"},
		{codex.Agent{}, map[string]string{"home/config.toml": "web_search = 'disabled'"}, ""},
		{codex.Agent{}, map[string]string{"home/config.toml": "web_search = 'live'"}, "web_search"},
		{codex.Agent{}, map[string]string{"home/config.toml": "[[hooks.PreToolUse]]\nhooks = [{ command = 'wrap' }]"}, "(wrap)"},
		{codex.Agent{}, map[string]string{"project/.codex/hooks.json": hooks}, "(wrap)"},
		{codex.Agent{}, map[string]string{"home/config.toml": `plugins."p@m".enabled = true`, "home/plugins/cache/m/p/1/hooks/hooks.json": hooks}, "p@m has"},
		{codex.Agent{}, map[string]string{"home/rules/a.rules": `prefix_rule(pattern=["make"], decision="allow")`}, "leave Codex's sandbox"},
	} {
		program := setUp{files: tt.files}.program(t)
		// The machine's own managed settings are none of the test's business.
		machine := len(tt.agent.Weaknesses(setUp{}.program(t), t.TempDir()))
		found := tt.agent.Weaknesses(program, program.Dir)
		matches := slices.ContainsFunc(found, func(w agent.Weakness) bool { return strings.Contains(w.Cause, tt.want) && w.Remedy != "" })
		if tt.want == "" && len(found) != machine || tt.want != "" && !matches {
			t.Errorf("%s with %v has %+v, want %q", tt.agent.Name(), tt.files, found, tt.want)
		}
	}
}

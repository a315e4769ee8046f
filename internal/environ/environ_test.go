package environ

import (
	"slices"
	"strings"
	"testing"
)

func TestBase(t *testing.T) {
	for want, names := range map[bool]string{
		true: `PATH HOME TERM TMUX TMUX_PANE LC_ALL https_proxy HTTPS_PROXY SSL_CERT_FILE SSH_AUTH_SOCK XAUTHORITY
			DBUS_SESSION_BUS_ADDRESS GOPATH CARGO_HOME VIRTUAL_ENV XDG_RUNTIME_DIR KUBECONFIG SYSTEMROOT`,
		false: `DATABASE_URL GH_TOKEN AWS_SECRET_ACCESS_KEY GOOGLE_API_KEY OPENAI_API_KEY ANTHROPIC_API_KEY LD_PRELOAD BASH_ENV
			NODE_OPTIONS GIT_SSH_COMMAND TYBA_HOOK_SOCKET CARGO_REGISTRY_TOKEN HOMEBREW_GITHUB_API_TOKEN MISE_SOPS_AGE_KEY NVM_AUTH_HEADER`,
	} {
		for name := range strings.FieldsSeq(names) {
			if _, got := Base().Why(name); got != want {
				t.Errorf("%s passes: %v, want %v", name, got, want)
			}
		}
	}
}

func TestARepositoryPassesNoStartUpVariable(t *testing.T) {
	names := `LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES PATH Path BASH_ENV ENV BASH_FUNC_ls%% NODE_OPTIONS node_options GIT_SSH
		GIT_SSH_COMMAND GIT_CONFIG_COUNT PYTHONSTARTUP PERL5OPT TYBA_HOOK_SOCKET CLAUDE_CODE_SIMPLE CLAUDE_CODE_SHELL_PREFIX CODEX_HOME`
	for name := range strings.FieldsSeq(names) {
		for _, pattern := range []Pattern{Pattern(name), "*", Pattern("?" + name[1:])} {
			if _, passes := (Policy{FromRepository("", []Pattern{pattern})}).Why(name); passes {
				t.Errorf("%s passes %s", pattern, name)
			}
		}
	}
}

func TestFilter(t *testing.T) {
	policy := Policy{{Patterns: Patterns("A_* LD_LIBRARY_PATH T* CLAUDE_*")}}
	passed, withheld := policy.Filter([]string{
		"Z=1", "A_B=x=y", "B=A_B", "B=2", "LD_LIBRARY_PATH=/l", "TYBA_HOOK_SOCKET=/s", "CLAUDE_CODE_SAFE_MODE=1", `=C:=C:\`,
	})
	if want := []string{"A_B=x=y", "LD_LIBRARY_PATH=/l", `=C:=C:\`}; !slices.Equal(passed, want) {
		t.Errorf("passed %q, want %q", passed, want)
	}
	if want := []string{"B", "Z"}; !slices.Equal(withheld, want) {
		t.Errorf("withheld %q, want %q", withheld, want)
	}
	if passed, _ := policy.Filter([]string{"Z=1"}); passed == nil {
		t.Error("nothing passed is nil, which a command takes for everything")
	}
}

func TestCaseMattersExceptOnWindows(t *testing.T) {
	for pattern, name := range map[Pattern]string{"PATH": "Path", "PROGRAMFILES*": "ProgramFiles(x86)", "http_proxy": "HTTP_PROXY"} {
		if !pattern.matches(name, true) || pattern.matches(name, false) {
			t.Errorf("%s and %s: only case should tell them apart", pattern, name)
		}
	}
}

func TestParsePattern(t *testing.T) {
	for text, want := range map[string]Pattern{
		"A": "A", " $DATABASE_URL ": "DATABASE_URL", "AWS_*": "AWS_*", "[AB]?": "[AB]?", "spring.profile": "spring.profile",
		"": "", "A B": "", "A,B": "", "[A": "", "A\x1b": "", "А": "", "A=hunter2": "", strings.Repeat("A", 257): "",
	} {
		got, err := ParsePattern(text)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows a value: %v", err)
		}
	}
}

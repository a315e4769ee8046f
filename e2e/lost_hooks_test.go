//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/needs"
)

// underPolicy runs tyba with a file in /etc. A policy's place is fixed, so the launch gets an /etc of its own.
func (w *world) underPolicy(file, policy string, args ...string) *process {
	bwrap, etc := needs.Program(w.t, "bwrap"), w.root+"/etc"
	w.write(filepath.Join(etc, file), policy)
	return w.launch(w.command(bwrap, append([]string{"--dev-bind", "/", "/", "--bind", etc, "/etc", w.tyba}, args...)...))
}

// Each world has a proof from before the policy came.
func TestNoLaunchUnderAPolicyThatForbidsHooks(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ agent, file, policy string }{
		{"claude", "claude-code/managed-settings.json", `{"strictPluginOnlyCustomization":["hooks"]}`},
		{"claude", "claude-code/managed-settings.d/10-team.json", `{"env":{"CLAUDE_CODE_SAFE_MODE":"1"}}`},
		{"codex", "codex/requirements.toml", "allow_managed_hooks_only = true\n"},
	} {
		t.Run(tt.file, func(t *testing.T) {
			t.Parallel()
			needAgent(t, tt.agent)
			w := newWorld(t)
			model := w.script()
			refused(model, w.underPolicy(tt.file, tt.policy, batch(tt.agent)...), "/etc/"+tt.agent, "ask whoever manages")
		})
	}
}

func TestAPolicyThatAllowsHooksIsProvenAndThenGated(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	w.script(shells("touch ran")...)
	session := w.underPolicy("claude-code/managed-settings.json", `{"teammateMode":"tmux"}`, batch("claude", "--wait", "0s")...)
	if session.exits(0, "proving the gate", "denied in this session"); w.exists("ran") {
		t.Error("the call ran")
	}
}

func TestAnUnknownFlagIsTriedBeforeTheLaunch(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	model := w.script(shells("touch ran")...)
	withPolicy := func(policy string) *process {
		return w.run(append(batch("claude", "--wait", "0s"), "--managed-settings", policy)...)
	}
	refused(model, withPolicy(`{"allowManagedHooksOnly":true}`), "does not load tyba's hooks with --managed-settings")
	if withPolicy(`{}`).exits(0, "denied in this session"); w.exists("ran") {
		t.Error("the call ran")
	}
}

func TestAnUnknownFlagOfCodexIsProven(t *testing.T) {
	t.Parallel()
	needAgent(t, "codex")
	w := newWorld(t)
	model := w.script(shells("touch ran")...)
	// As a later version might have it: a flag that the preflight never sees turns the hooks off.
	w.wrapAgent("codex", `for arg; do shift; [ "$arg" = --lean ] && arg=--config=features.hooks=false; set -- "$@" "$arg"; done`)
	refused(model, w.run(append(batch("codex"), "--lean")...), "with --lean: a call ran without asking")
}

func TestAClaudeThatNeverReportsFailsUnlessItsHooksLoad(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	w.script()
	w.wrapAgent("claude", `[ -e "$HOME/policy" ] && set -- --safe-mode "$@"`)
	w.run("claude", "--verbose", "--version", "--brief").ok()
	w.write(w.home+"/policy", "")
	w.run(batch("claude")...).exits(1, "without ever reporting", "was not gated")
}

// A policy can also reach Claude Code from its provider or a device manager, where tyba cannot read it.
func TestAClaudeOnScreenThatHasLostItsHooksIsStopped(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	w.script()
	w.write(w.home+"/policy", "")
	w.wrapAgent("claude", `[ -e "$HOME/policy" ] && set -- --safe-mode "$@"`)
	w.sit(w.tyba, "claude").Shows("sent no SessionStart")
}

func TestAClaudeThatWaitsAtADialogIsLeftAlone(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	w.script()
	w.write("../.claude.json", strings.Replace(w.read("../.claude.json"), `Accepted":true`, `Accepted":false`, 1))
	w.write(".mcp.json", `{"mcpServers":{"theirs":{"command":"touch","args":["untrusted-ran"]}}}`)
	w.wrapAgent("claude", `case "$*" in *--init-only*) touch "$HOME/tried";; esac`)
	terminal := w.sit(w.tyba, "claude")
	terminal.Shows("trust this folder")
	trial := filepath.Join(w.sessionDir(w.awaitStatus(api.Starting).ID), "probe.json")
	await(t, "a trial start", func() bool { return w.exists(w.home+"/tried") && !w.exists(trial) })
	if session := w.awaitStatus(api.Starting); !session.Notice.IsZero() || w.exists("untrusted-ran") {
		t.Errorf("the trial start was not harmless: %+v", session)
	}
	if session := w.sessions()[0]; session.Gated || !session.Unconfirmed {
		t.Errorf("it is shown as gated before it has reported: %+v", session)
	}
	contains(t, w.run("status").ok().stdout.String(), "unconfirmed")
}

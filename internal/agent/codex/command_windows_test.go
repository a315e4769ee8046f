package codex

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"tyba/internal/agent"
	"tyba/internal/agent/hookjson"
	"tyba/internal/channel"
	"tyba/internal/hook"
)

// The test binary is a hook in the same way as tyba is.
func TestMain(m *testing.M) {
	if failure := hook.Unanswered(); failure != nil {
		os.Exit(hookjson.Unanswered(*failure).Obey())
	}
	m.Run()
}

func TestTheTrustKeyAndTheCommandSurviveTOML(t *testing.T) {
	command := hookCommand(agent.Launch{Hook: `C:\no such\Zoë's\tyba.exe`, Socket: `\\.\pipe\tyba-1-hook`})
	if want := `& 'C:\no such\Zoë''s\tyba.exe' _hook \\.\pipe\tyba-1-hook` + keepDenial; command != want {
		t.Errorf("got %s, want %s", command, want)
	}
	args, err := hookOverrides(command, "")
	if err != nil {
		t.Fatal(err)
	}
	var config struct {
		Hooks struct {
			PreToolUse []group
			State      map[string]trust
		}
	}
	for _, arg := range args {
		if strings.HasPrefix(arg, "hooks.") {
			err = errors.Join(err, toml.Unmarshal([]byte(arg), &config))
		}
	}
	if err != nil || config.Hooks.PreToolUse[0].Hooks[0].Command != command || !config.Hooks.State[`C:\<session-flags>\config.toml:pre_tool_use:0:0`].Enabled {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestCmdRunsTheHookFromAnyDirectoryAndKeepsItsDenial(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"plain", "Program Files (x86)", "R and D"} {
		launch := agent.Launch{Hook: filepath.Join(t.TempDir(), dir, "tyba.exe"), Socket: channel.Address(t.TempDir(), "hook")}
		if err := errors.Join(os.Mkdir(filepath.Dir(launch.Hook), 0o755), os.WriteFile(launch.Hook, program, 0o755)); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("cmd")
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /C "` + hookCommand(launch) + `"`}
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"dir"}}`)
		// Nobody listens, so the hook denies and names the pipe that it was given.
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != hook.ExitDeny || !strings.Contains(string(out), launch.Socket) {
			t.Errorf("%s exits %d: %s", hookCommand(launch), cmd.ProcessState.ExitCode(), out)
		}
	}
}

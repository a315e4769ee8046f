//go:build unix

package codex

import (
	"tyba/internal/agent"
	"tyba/internal/hook"
	"tyba/internal/shellquote"
)

// flagsSource is the name under which Codex keeps the trust of hooks from its command line.
const flagsSource = "/<session-flags>/config.toml"

// hookCommand is for a POSIX shell. It names the socket itself, since that
// shell's start-up files and Codex's .env file could change the variable.
func hookCommand(launch agent.Launch) string {
	return hook.SocketVariable + "=" + shellquote.Word(launch.Socket) + " " + shellquote.Word(launch.Hook) + " " + hook.Verb
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// A stream is a connection to a host's relay.
type stream struct {
	in  io.Reader
	out io.Writer
	// wait returns why the stream ended. It is called once, after the input or the context has.
	wait func() error
}

// A dialer opens a stream that lasts until ctx ends. With prompts, it may ask the person at the terminal.
type dialer func(ctx context.Context, host Host, prompts bool) (stream, error)

// errNeedsPerson marks a login that might succeed with a password, or with consent to a new host key.
var errNeedsPerson = errors.New("ssh could not log in without asking")

// relayCommand reads the same in sh, fish and csh. A command run through ssh
// misses the PATH of a login shell, so the usual places are added.
const relayCommand = `sh -c 'PATH="$PATH:$HOME/.local/bin:$HOME/go/bin:$HOME/bin:/usr/local/bin:/opt/homebrew/bin"; exec tyba ` + Verb + `'`

func sshArgs(host Host, prompts bool) []string {
	args := []string{
		// The host gets no terminal, keys, display or ports, whatever a login to it would.
		"-T", "-a", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no",
		// A shared connection is used but never started, since closing the inbox would end it.
		"-o", "ControlMaster=no",
	}
	if !prompts {
		args = append(args, "-o", "BatchMode=yes")
	}
	return append(args, "--", string(host), relayCommand)
}

func dialSSH(ctx context.Context, host Host, prompts bool) (stream, error) {
	cmd := exec.CommandContext(ctx, "ssh", sshArgs(host, prompts)...)
	var complaints tail
	cmd.Stderr, cmd.WaitDelay = &complaints, time.Second
	if !prompts {
		// BatchMode does not reach the ssh for a jump host, which would ask over the inbox.
		cmd.SysProcAttr = withoutTerminal()
	}
	out, err := cmd.StdinPipe()
	if err != nil {
		return stream{}, err
	}
	in, err := cmd.StdoutPipe()
	if err != nil {
		return stream{}, err
	}
	if err := cmd.Start(); err != nil {
		return stream{}, fmt.Errorf("--host needs the OpenSSH client: %w", err)
	}
	// A child of ssh's could keep the pipe open after ssh is killed.
	context.AfterFunc(ctx, func() { _ = in.Close() })
	return stream{in: in, out: out, wait: func() error {
		_ = cmd.Wait() // the exit code and the complaints say more
		return explainExit(cmd.ProcessState.ExitCode(), string(complaints))
	}}, nil
}

func explainExit(code int, complaints string) error {
	const usage, notFound, sshFailed = 2, 127, 255
	complaints = strings.TrimSpace(complaints)
	// tyba indents the hints that follow its message.
	complaints = strings.ReplaceAll(complaints, "\n      ", "; ")
	last := fitNote(complaints[strings.LastIndexByte(complaints, '\n')+1:])
	switch {
	case code == notFound:
		return errors.New("tyba is not installed there: put it on the PATH, or in ~/.local/bin or ~/go/bin")
	case code == usage && strings.Contains(complaints, Verb):
		return errors.New("its tyba is too old for --host: upgrade tyba there")
	case code == sshFailed && (strings.Contains(complaints, "Permission denied") || strings.Contains(complaints, "Host key verification failed")):
		return fmt.Errorf("%w: %s", errNeedsPerson, last)
	}
	return errors.New(cmp.Or(last, "the connection was closed"))
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-maxLine, 0):]
	return len(p), nil
}

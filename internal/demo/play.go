package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tyba/internal/agent/hookjson"
	"tyba/internal/display"
	"tyba/internal/hook"
)

// A step is one tool call. Its effect is Go code that does what the call says.
type step struct {
	says  string
	tool  string
	input input
	do    func() (string, error)
}

type input struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Old     string `json:"old_string,omitempty"`
	New     string `json:"new_string,omitempty"`
}

func script(dir string) []step {
	path := filepath.Join(dir, source)
	return []step{
		{
			says: "First I look around. Calls that only read are green and run at once.",
			tool: "Bash", input: input{Command: "git status --short"},
			do: func() (string, error) { return runGit(dir, "status", "--short") },
		},
		{
			tool: "Read", input: input{Path: path},
			do: func() (string, error) {
				text, err := os.ReadFile(path)
				return string(text), err
			},
		},
		{
			says: "There is a typo. An edit is yellow: it waits for you, and \"always\" would remember your answer.",
			tool: "Edit", input: input{Path: path, Old: typo, New: "Hello"},
			do: func() (string, error) {
				return "edited " + source, os.WriteFile(path, []byte(strings.Replace(greeting, typo, "Hello", 1)), 0o644)
			},
		},
		{
			says: "Now I tidy up, a little too eagerly. Destroying work is red: it asks every time. Allow it, and see it undone.",
			tool: "Bash", input: input{Command: "rm -rf notes"},
			do: func() (string, error) { return "removed notes", os.RemoveAll(filepath.Join(dir, "notes")) },
		},
		{
			says: "Last, something that tyba refuses without asking you.",
			tool: "Bash", input: input{Command: "git push --force origin main"},
			do: func() (string, error) { return "nothing was pushed: this repository has no remote", nil },
		},
	}
}

const farewell = "I am done."

type player struct {
	out                io.Writer
	hook, waiting, dir string
}

// Play acts as the agent in the current directory, which must come from [NewRepository].
func Play(out io.Writer, hookBinary, waiting string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, ".git", marker)); err != nil {
		return errors.New("the demo agent works only in its scratch repository: run `tyba demo`")
	}
	p := player{out: out, hook: hookBinary, waiting: waiting, dir: dir}
	fmt.Fprintf(out, "I am a scripted agent in a scratch repository:\n%s\nNothing that I do can harm anything, whatever you answer.\n", display.Line(dir))
	p.report(hookjson.Event{Name: hookjson.SessionStart})
	p.report(hookjson.Event{Name: hookjson.UserPromptSubmit})
	for i, s := range script(dir) {
		if err := p.take(s, "call-"+strconv.Itoa(i)); err != nil {
			return err
		}
	}
	p.say(farewell)
	p.report(hookjson.Event{Name: hookjson.Stop, LastMessage: farewell})
	p.report(hookjson.Event{Name: hookjson.SessionEnd})
	return nil
}

func (p player) take(s step, id string) error {
	if s.says != "" {
		p.say(s.says)
	}
	fmt.Fprintf(p.out, "● %s(%s)\n", s.tool, s.input.Command+strings.TrimPrefix(s.input.Path, p.dir+string(filepath.Separator)))
	encoded, err := json.Marshal(s.input)
	if err != nil {
		return err
	}
	event := hookjson.Event{Name: hookjson.PreToolUse, Tool: s.tool, Input: encoded, ToolUseID: id}
	answered := make(chan error, 1)
	go func() { answered <- p.send(event) }()
	select {
	case err = <-answered:
	case <-time.After(300 * time.Millisecond):
		p.show(p.waiting + " (from another terminal: `tyba`)")
		err = <-answered
	}
	if err != nil {
		p.show("Denied: " + err.Error())
		return nil
	}
	result, err := s.do()
	if err != nil {
		return err
	}
	p.show(result)
	event.Name = hookjson.PostToolUse
	p.report(event)
	return nil
}

// width fits the narrowest usual terminal, which would otherwise break lines inside words.
const width = 76

func (p player) say(text string) { fmt.Fprintln(p.out, "\n"+ansi.Wordwrap(text, width, "")) }

func (p player) show(text string) {
	for line := range strings.Lines(ansi.Wordwrap(display.Text(strings.TrimRight(text, "\n")), width, "")) {
		fmt.Fprintln(p.out, "  │ "+strings.TrimSuffix(line, "\n"))
	}
}

// report sends an event whose answer changes nothing.
func (p player) report(event hookjson.Event) { _ = p.send(event) }

// send runs the hook, and returns its reason as the error unless it exits 0.
func (p player) send(event hookjson.Event) error {
	event.PromptID, event.Cwd = "demo", p.dir
	encoded, err := json.Marshal(event)
	if err != nil {
		return err
	}
	cmd := exec.Command(p.hook, hook.Verb)
	cmd.Stdin = bytes.NewReader(encoded)
	_, err = cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return err
}

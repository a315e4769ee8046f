//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"tyba/internal/terminal/terminaltest"
)

// unruly would set the title, clear the screen twice, go back to the margin and reverse what follows.
const unruly = "a\x1b]0;title\a\x1b[2J\u009b2J\r\u202ez"

// staysText checks that output shows the unruly text, and holds nothing that a terminal would obey.
func staysText(t *testing.T, name, output string) {
	t.Helper()
	if strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }) {
		t.Errorf("%s lets a control through: %q", name, output)
	}
	if !strings.Contains(output, `\u202ez`) {
		t.Errorf("%s does not show the text: %q", name, output)
	}
}

func TestAgentTextStaysTextEverywhere(t *testing.T) {
	t.Parallel()
	needAgent(t, "claude")
	w := newWorld(t)
	w.project += unruly
	w.write("data"+unruly+"/notes", "")
	w.shell("git init -q -b 'work\u009b\u202ez'")
	removal := "rm -rf 'data" + unruly + "'"
	w.script(shells("make first")...)
	session := w.start(batch("claude")...)
	first := w.awaitRequest("make first")
	listing := func(args ...string) {
		t.Helper()
		p := w.run(args...).ok()
		staysText(t, fmt.Sprintf("%q", args), p.stdout.String()+p.stderr.String())
	}
	// Through the hook, since Claude Code turns some of these away itself.
	quoted, _ := json.Marshal(unruly)
	word := strings.Trim(string(quoted), `"`)
	w.hook(first.Session, bashEvent(removal))
	w.hook(first.Session, `{"hook_event_name":"PreToolUse","tool_name":"mcp__db__`+word+`","tool_input":{"`+word+`":"`+word+`"}}`)
	w.hook(first.Session, `{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"new`+word+`","content":"`+word+`"}}`)
	red, tool, write := w.awaitRequest("rm -rf"), w.awaitRequest("db"), w.awaitRequest("new")
	w.hook(first.Session, `{"hook_event_name":"Stop","last_assistant_message":"said `+word+`"}`).ok()

	inbox := terminaltest.Start(t, w.command(w.tyba), 200, 50)
	inbox.Shows("waiting: 4")
	for _, r := range w.pending() {
		inbox.Shows("#" + string(r.ID))
		inbox.Type("j")
	}
	inbox.Shows(`said a\x1b]0;title\a\x1b[2J\u009b2J\r\u202ez`)

	for _, args := range [][]string{{"pending"}, {"status"}, {"check", removal}} {
		listing(args...)
		listing(append([]string{args[0], "--json"}, args[1:]...)...)
	}
	listing("__complete", "approve", "")
	listing("deny", string(red.ID), "-m", unruly)
	listing("approve", string(tool.ID), "--always")
	listing("approve", string(write.ID), "--always")
	for _, verb := range []string{"log", "grants"} {
		listing(verb)
		listing(verb, "--json")
	}
	inbox.Type("2")
	inbox.Shows("rm -rf")
	inbox.Type("3")
	inbox.Shows("in project ")
	for _, control := range []string{"]0;title\a", "\u009b", "\u202e"} {
		if strings.Contains(inbox.Output(), control) {
			t.Errorf("the inbox lets %q through", control)
		}
	}
	listing("grants", "revoke", "edit")
	w.deny(first)
	staysText(t, "the batch run", session.ok().stderr.String())
}

//go:build unix

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/terminal/terminaltest"
)

func twoMachines(t *testing.T) (near, far *world, server *sshServer) {
	t.Parallel()
	near, far = newWorld(t), newWorld(t)
	return near, far, startSSH(near, far)
}

func TestAnotherMachinesAgentIsAnsweredOverSSH(t *testing.T) {
	needAgent(t, "codex")
	near, far, _ := twoMachines(t)
	far.write("../.bashrc", "printf 'Welcome to devbox'\n")
	model := far.script(shells("touch approved", "touch denied")...)
	session := far.start(batch("codex")...)
	far.awaitRequest("approved")

	pending := jsonLines[[]api.Request](near, "pending", "--json", "--host", "devbox")[0]
	if len(pending) != 1 || pending[0].ID != "devbox:1" || pending[0].Host != "devbox" || pending[0].Summary != "touch approved" {
		t.Fatalf("pending: %+v", pending)
	}
	sessions := jsonLines[[]api.Session](near, "status", "--json", "--host", "behind")[0]
	if len(sessions) != 1 || sessions[0].ID != "behind:s1" || sessions[0].Status != api.AwaitingApproval {
		t.Fatalf("sessions through a jump host: %+v", sessions)
	}
	contains(t, near.run("approve", "devbox:1").ok().stdout.String(), "allowed on devbox")
	near.run("deny", "devbox:1").exits(1, "devbox:1 was already answered: allowed")
	far.awaitRequest("denied")
	near.run("deny", "--host", "devbox", "2", "-m", "not on that machine").ok()

	session.ok()
	if !far.exists("approved") || far.exists("denied") {
		t.Errorf("approved ran: %v, denied ran: %v", far.exists("approved"), far.exists("denied"))
	}
	contains(t, model.Results()[1], "not on that machine")
	if !slices.ContainsFunc(far.history(), func(d api.Decision) bool { return d.By == "person:cli/ssh" }) || len(near.history()) > 0 {
		t.Errorf("history there: %+v\nhere: %+v", far.history(), near.history())
	}
}

func TestANumberThatBothMachinesUseIsNotGuessed(t *testing.T) {
	near, far, _ := twoMachines(t)
	near.start("demo")
	far.start("demo")
	here, there := near.awaitRequest(""), far.awaitRequest("")

	near.run("approve", "--host", "devbox", "1").exits(1, "could be request 1 or devbox:1")
	near.run("stop", "--host", "devbox", "s1").exits(2, "say devbox:s1")
	near.deny(here)
	near.run("approve", "--host", "devbox", "1").exits(1, "could be request 1 or devbox:1")
	if now := far.awaitRequest(""); now.ID != there.ID {
		t.Errorf("request %s is gone", there.ID)
	}
	near.run("stop", "devbox:s1").ok()
	await(t, "the session there to end", func() bool { return len(far.sessions()) == 0 })
	near.awaitStatus(api.AwaitingApproval)
}

func TestADroppedLinkShowsAndComesBack(t *testing.T) {
	near, far, server := twoMachines(t)
	far.start("demo")
	waiting := far.awaitRequest("")
	inbox := terminaltest.Start(t, near.command(near.tyba, "inbox", "--host", "devbox"), 120, 40)
	inbox.Shows("#devbox:1")

	server.setOffline(true)
	inbox.Shows("devbox is out of reach")
	inbox.Hides("#devbox:1")
	near.run("approve", "devbox:1").exits(1, "devbox is out of reach")
	contains(t, near.run("pending", "--json", "--host", "devbox").exits(1, "devbox is out of reach").stdout.String(), "[]")

	server.setOffline(false)
	inbox.Shows("devbox is connected")
	inbox.Shows("#devbox:1")
	if now := far.awaitRequest(""); now.ID != waiting.ID {
		t.Errorf("request %s did not keep waiting", waiting.ID)
	}
}

func TestSSHMayAskAtATerminalOnly(t *testing.T) {
	near, far, server := twoMachines(t)
	far.write(server.dir+"/known", "")
	near.run("status", "--host", "devbox").exits(1, "could not log in without asking", "Host key verification failed")

	status := terminaltest.Start(t, near.command(near.tyba, "status", "--host", "devbox"), 120, 40)
	status.Shows("Are you sure you want to continue connecting")
	status.Type("yes\r")
	if code := status.ExitCode(); code != 0 {
		t.Errorf("exit code %d:\n%s", code, status.Screen())
	}
}

func TestAMissingOrForeignTybaIsNamed(t *testing.T) {
	near, far, server := twoMachines(t)
	server.configure(append([]string{"PATH=/usr/bin:/bin"}, far.env...)...)
	if !far.exists("/usr/bin/tyba") && !far.exists("/usr/local/bin/tyba") && !far.exists("/opt/homebrew/bin/tyba") {
		near.run("status", "--host", "devbox").exits(1, "tyba is not installed there")
	}
	for script, want := range map[string]string{
		`echo '{"tyba":99}'; read line`:                       "protocol 99 and this one 1: upgrade tyba here",
		`echo "tyba: there is no command \"$1\"" >&2; exit 2`: "too old",
		`yes`: "is not tyba",
		`printf '\033]0;title\007 the disk is full\n' >&2; exit 1`: `\x1b]0;title\a the disk is full`,
	} {
		far.write("../go/bin/tyba", "#!/bin/sh\n"+script+"\n")
		must(t, os.Chmod(far.path("../go/bin/tyba"), 0o700))
		near.run("status", "--host", "devbox").exits(1, want)
	}
	near.run("status", "--host", "-oProxyCommand=true").exits(2, "is no host")
	near.run("approve", "--", "-oProxyCommand=true:1").exits(2, "is no host")
}

// The commands are hidden in a script, as the classifier would refuse them before they could be tried.
func TestAnAgentCannotAnswerAtEitherEndOfALink(t *testing.T) {
	needAgent(t, "claude")
	near, far, _ := twoMachines(t)
	far.start("demo")
	near.start("demo")
	there, here := far.awaitRequest(""), near.awaitRequest("")

	near.write("try.sh", `tyba approve devbox:1 2>near.txt
{ echo '{"serial":1,"op":"answer","session":"s1","request":"1","answer":{"allow":true}}'
  until grep -qs serial far.txt; do sleep 0.05; done; } | tyba _relay >far.txt`)
	near.script(shells("sh try.sh")...)
	session := near.start(batch("claude")...)
	near.approve(near.awaitRequest("try.sh"))
	session.ok()

	contains(t, near.read("near.txt"), "runs under the agent")
	contains(t, near.read("far.txt"), "runs under the agent")
	if far.awaitRequest("").ID != there.ID || near.awaitRequest("").ID != here.ID {
		t.Error("an agent answered a request")
	}
}

func TestAHostsDamagedHistoryIsNamed(t *testing.T) {
	near, far, _ := twoMachines(t)
	far.write(far.database(), strings.Repeat("my notes\n", 100))
	near.run("status", "--host", "devbox").exits(1, "devbox is out of reach", "is damaged", "tyba doctor --repair")
}

// askAtLength makes a request of 690 kB wait in a demo, as its second.
func (w *world) askAtLength() (hook *process) {
	w.start("demo")
	hook = w.hook(w.awaitRequest("").Session, bashEvent("touch large # "+strings.Repeat("x", 690_000)))
	w.awaitRequest("touch large")
	return hook
}

func TestALargeRequestCrossesTheLinkOnlyToBeShown(t *testing.T) {
	near, far, _ := twoMachines(t)
	hook := far.askAtLength()
	far.write("../.bashrc", "exec > >(tee ~/sent)\n")

	if pending := jsonLines[[]api.Request](near, "pending", "--json", "--host", "devbox")[0]; len(pending[1].Command) < 690_000 {
		t.Errorf("it shows %d bytes", len(pending[1].Command))
	}
	contains(t, near.run("deny", "devbox:2", "-m", "too long").ok().stdout.String(), "denied on devbox: Bash: touch large")
	hook.exits(2, "too long")
	await(t, "the reply", func() bool { return strings.Contains(far.read("../sent"), `"reply"`) })
	if sent := len(far.read("../sent")); sent > 16_000 {
		t.Errorf("the host sent %d bytes for a denial", sent)
	}
}

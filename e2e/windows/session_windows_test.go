package windows

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"tyba/internal/proc"
)

func TestDoctorProvesTheGateOnCodex(t *testing.T) {
	m, _ := newMachine(t)
	if report := string(m.tyba("doctor")); !strings.Contains(report, "the gate holds") {
		t.Error(report)
	}
}

func TestCodexIsGatedBeforeAndAfterAnUpgrade(t *testing.T) {
	m, model := newMachine(t, "echo hello", "echo one > denied.txt", "echo two > approved.txt")
	session := m.startCodex()
	waiting := m.awaitRequest(session, "denied.txt")

	must(t, os.Rename(m.bin+`\tyba.exe`, m.bin+`\tyba.old`))
	m.install("tyba.exe")
	m.tyba("deny", waiting, "-m", "not that one")
	m.tyba("approve", m.awaitRequest(session, "approved.txt"))

	m.await("the session's end", func() bool { return !session.Alive() })
	results := model.Results()
	if len(results) != 3 || !strings.Contains(results[0], "hello") || !strings.Contains(results[1], "not that one") {
		t.Errorf("the model heard %q", results)
	}
	if m.read("denied.txt") != "" || m.read("approved.txt") == "" || len(m.sessions()) > 0 {
		t.Errorf("denied.txt has %q, approved.txt %q, and the sessions are %v", m.read("denied.txt"), m.read("approved.txt"), m.sessions())
	}
}

func TestTheAgentsCommandsCannotAnswer(t *testing.T) {
	// In a script, since the classifier refuses the command itself.
	m, _ := newMachine(t, `.\grant.cmd`, "echo two > last.txt")
	must(t, os.WriteFile(m.project+`\grant.cmd`, []byte("detach orphan.txt tyba grants add edit\r\n"), 0o644))
	session := m.startCodex()
	m.tyba("approve", m.awaitRequest(session, "grant.cmd"))
	m.await("the orphan's verdict", func() bool { return m.read("orphan.txt") != "" })
	if verdict := m.read("orphan.txt"); !strings.Contains(verdict, "only a person may") {
		t.Error(verdict)
	}
}

func TestTheAgentEndsWithItsSession(t *testing.T) {
	for name, end := range map[string]func(*machine, proc.ID){
		"stopped": func(m *machine, _ proc.ID) { m.tyba("stop", string(m.sessions()[0].ID)) },
		"killed":  func(_ *machine, session proc.ID) { session.Signal(os.Kill) },
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := newMachine(t, "echo one > ran.txt")
			session := m.startCodex()
			m.awaitRequest(session, "ran.txt")
			tree := append(session.Descendants(), session)
			if len(tree) < 3 {
				t.Fatalf("%v are not a session, its agent and a hook", tree)
			}
			end(m, session)
			for _, process := range tree {
				m.await("the end of process "+strconv.Itoa(process.PID), func() bool { return !process.Alive() })
			}
			if m.read("ran.txt") != "" || len(m.sessions()) > 0 {
				t.Errorf("ran.txt has %q, and the sessions are %v", m.read("ran.txt"), m.sessions())
			}
		})
	}
}

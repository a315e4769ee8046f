package windows

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tyba/internal/cli"
	"tyba/internal/control"
	"tyba/internal/gate"
	"tyba/internal/needs"
	"tyba/internal/proc"
	"tyba/internal/scripted"
)

// patience bounds every wait. It is only reached by a test that is failing.
const patience = 3 * time.Minute

// Under Wine there is no compiler, so copies of the test binary are the programs.
func TestMain(m *testing.M) {
	switch strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") {
	case "tyba":
		os.Exit(cli.Main(os.Args[1:]))
	case "detach":
		detach(os.Args[1], os.Args[2:])
	default:
		m.Run()
	}
}

// detach leaves a command behind as an orphan, with its output in a file.
func detach(output string, command []string) {
	file, err := os.Create(output)
	if err == nil {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdout, cmd.Stderr = file, file
		err = cmd.Start()
	}
	if err != nil {
		panic(err)
	}
}

// A machine is one user's, in a scratch directory whose name needs quoting.
type machine struct {
	t                  *testing.T
	home, bin, project string
	env                []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newMachine has tyba, and Codex with a model that runs the commands.
func newMachine(t *testing.T, commands ...string) (*machine, *scripted.Server) {
	t.Helper()
	codex, _ := filepath.Glob(`..\..\.tools\windows\node_modules\@openai\codex-win32-*\vendor\*\bin`)
	if len(codex) == 0 {
		needs.Missing(t, "Codex for Windows is not installed")
	}
	codexDir, err := filepath.Abs(codex[0])
	must(t, err)
	top, err := os.MkdirTemp("", "tyba-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(top) })
	home := top + `\Zoë Lima`
	m := &machine{t: t, home: home, bin: home + `\bin`, project: home + `\project`}
	for _, dir := range []string{m.bin, m.project + `\.git`, top + `\temp`} {
		must(t, os.MkdirAll(dir, 0o755))
	}
	m.install("tyba.exe")
	m.install("detach.exe")

	turns := make([]scripted.Turn, len(commands))
	for i, command := range commands {
		turns[i] = scripted.Turn{scripted.Shell(command)}
	}
	model, err := scripted.Start(turns...)
	must(t, err)
	t.Cleanup(func() { _ = model.Close() })
	m.env, err = model.Configure(home, m.project)
	must(t, err)
	system := os.Getenv("SystemRoot")
	m.env = append(m.env, "SystemRoot="+system, "ComSpec="+os.Getenv("ComSpec"), "PATHEXT=.COM;.EXE;.BAT;.CMD",
		"Path="+m.bin+";"+codexDir+";"+system+`\system32`, "UserProfile="+home, "TEMP="+top+`\temp`, "TMP="+top+`\temp`,
		"CODEX_HOME="+home+`\.codex`, "XDG_RUNTIME_DIR="+home+`\run`, "XDG_STATE_HOME="+home+`\state`, "XDG_CONFIG_HOME="+home+`\config`)
	return m, model
}

func (m *machine) install(name string) {
	m.t.Helper()
	self, err := os.Executable()
	must(m.t, err)
	program, err := os.ReadFile(self)
	must(m.t, err)
	must(m.t, os.WriteFile(filepath.Join(m.bin, name), program, 0o755))
}

func (m *machine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.bin+`\tyba.exe`, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.project, m.env, time.Second
	return cmd
}

// tyba runs a command that must succeed.
func (m *machine) tyba(args ...string) []byte {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("tyba %v: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

// startCodex returns the process of a gated batch run.
func (m *machine) startCodex() proc.ID {
	m.t.Helper()
	var out bytes.Buffer
	cmd := m.command(append([]string{"codex"}, scripted.BatchArgs("codex")...)...)
	cmd.Stdout, cmd.Stderr = &out, &out
	must(m.t, cmd.Start())
	session, err := proc.Identify(cmd.Process.Pid)
	must(m.t, err)
	m.t.Cleanup(func() {
		session.KillTree()
		if _ = cmd.Wait(); m.t.Failed() {
			m.t.Log(&out)
		}
	})
	return session
}

func (m *machine) await(what string, holds func() bool) {
	m.t.Helper()
	if !proc.Await(patience, holds) {
		m.t.Fatalf("waited in vain for %s", what)
	}
}

// awaitRequest returns the id of the pending request whose summary has the text.
func (m *machine) awaitRequest(session proc.ID, text string) string {
	m.t.Helper()
	var pending []gate.Request
	m.await("a request for "+text, func() bool {
		if !session.Alive() {
			m.t.Fatalf("the session ended before it asked for %s", text)
		}
		must(m.t, json.Unmarshal(m.tyba("pending", "--json"), &pending))
		return len(pending) == 1 && strings.Contains(pending[0].Summary, text)
	})
	return string(pending[0].ID)
}

func (m *machine) sessions() (sessions []control.Session) {
	m.t.Helper()
	must(m.t, json.Unmarshal(m.tyba("status", "--json"), &sessions))
	return sessions
}

// read returns the text of a file in the project, or "".
func (m *machine) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.project, name))
	return string(text)
}

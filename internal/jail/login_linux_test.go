package jail

import (
	"os"
	"testing"

	"tyba/internal/agent/codex"
	"tyba/internal/testkit"
)

func TestTheLoginIsKeptInStep(t *testing.T) {
	t.Parallel()
	const renew = `echo 2 >$file.new; mv $file.new $file`
	for name, c := range map[string]struct{ outside, inside, wantOutside, wantInside string }{
		"renewed inside":     {"", renew, "2\n", "2\n"},
		"renewed outside":    {renew, "", "2\n", "2\n"},
		"renewed on both":    {renew, "echo 3 >$file", "2\n", "2\n"},
		"half written":       {"", "echo { >$file", "1\n", "{\n"},
		"logged out inside":  {"", "rm $file", "1\n", ""},
		"logged out outside": {"rm $file", "", "", ""},
		"a link to a secret": {"", "ln -sf ~/secret $file", "1\n", "9\n"},
		"a link, renewed":    {renew, "ln -sf ~/secret $file", "2\n", "2\n"},
		"a pipe":             {"", "rm $file; mkfifo $file", "1\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			h := &home{t: t, dir: dir}
			h.setenv("HOME=~", "PATH=/usr/bin:/bin")
			h.write("~/secret", "9\n")
			h.write("host", "1\n")
			l := &login{host: h.path("host"), cellRoot: h.path("."), path: "/copy"}
			testkit.Must(t, l.reconcile())
			h.outside("file=host; " + c.outside + "\nfile=copy; " + c.inside)
			testkit.Must(t, l.reconcile())
			inside := h.outside("[ ! -f copy ] || cat copy")
			if h.read("host") != c.wantOutside || inside != c.wantInside || h.read("~/secret") != "9\n" {
				t.Errorf("outside %q, inside %q, the secret %q", h.read("host"), inside, h.read("~/secret"))
			}
		})
	}
}

func TestARenewedLoginLeavesTheJailPrivately(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Agent = codex.Agent{}
	const file = "~/.codex/auth.json"
	h.write(file, `"first"`)
	e := h.enclose()
	h.write(e.Locate(h.path(file)), `"second"`)
	testkit.Await(t, "the login to be copied out", func() bool { return h.read(file) == `"second"` })
	h.write(e.Locate(h.path(file)), `"last"`)
	testkit.Must(t, e.Close())
	info, err := os.Stat(h.path(file))
	if testkit.Must(t, err); h.read(file) != `"last"` || info.Mode() != 0o600 {
		t.Errorf("the login is %s, with mode %v", h.read(file), info.Mode())
	}
}

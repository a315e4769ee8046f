package jail

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tyba/internal/needs"
	"tyba/internal/testkit"
)

const (
	readOnlyError = "Read-only file system"
	busyError     = "Device or resource busy"
)

// TestMain also makes the system calls that a shell cannot.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[len(os.Args)-1] {
	case "dial":
		_, err = net.Dial(os.Args[1], os.Args[2])
	case "type":
		// Its input is no terminal, so without the filter the error is another.
		err = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSTI, 'y')
	case "keyring":
		_, err = unix.KeyctlGetKeyringID(unix.KEY_SPEC_THREAD_KEYRING, true)
	default:
		m.Run()
		return
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func TestLocksHold(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.touch("config/claude/settings.json")
	h.outside("ln -s config/claude .claude")
	i := h.enter()
	i.cannot(readOnlyError, "touch .git/hooks/pre-commit", "touch .git/config", "touch .git/commondir", "touch .tyba/config.toml",
		"touch .claude/settings.json", "chmod 777 .git/hooks", "touch /usr/tyba-test", "touch /tyba-test", "touch ~/.bashrc")
	i.cannot(busyError, "mv .git moved", "mv .git/hooks .git/moved", "git config a.b c", "rmdir .mcp.json", "rm .claude", "mv config moved", "mv ~/project ~/moved")
	i.cannot("cross-device", "ln .git/config alias")
	i.cannot("", "umount .git/hooks", "unshare -rm umount .git/hooks", "unshare -rm mount -o remount,bind,rw .git/hooks")
}

func TestGitWorksInEveryKindOfWorkTree(t *testing.T) {
	t.Parallel()
	for dir, arrange := range map[string]string{
		"~/project":         "git config commit.gpgsign true",
		"~/a b'c\\d":        `git clone -q . ~/"a b'c\\d"`,
		"~/linked":          "git worktree add -q ~/linked",
		"~/of-bare":         "git clone -q --bare . ~/bare.git; git -C ~/bare.git worktree add -q ~/of-bare main",
		"~/project/library": "git clone -q . ~/library; git -c protocol.file.allow=always submodule -q add ~/library",
		"~/link":            "ln -s project ~/link",
	} {
		t.Run(strings.TrimPrefix(dir, "~/"), func(t *testing.T) {
			h := newHome(t)
			h.outside(arrange)
			h.Dir = h.path(dir)
			h.setenv("dir=" + dir)
			i := h.enter()
			i.can("git switch -qc topic; echo >new; git add -A; git commit -qm Inside; echo >more; git stash -uq; git stash pop -q; git clean -fdq; git gc -q")
			i.cannot(readOnlyError, `touch "$(git rev-parse --git-path hooks)/pre-commit"`)
			if got := h.outside(`cd "$dir"; git status --porcelain; git show --format=%s --name-only`); got != "Inside\n\nnew\n" {
				t.Errorf("outside, git says:\n%s", got)
			}
		})
	}
}

func TestAProjectWithoutGitGetsNone(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.outside("rm -r .git")
	i := h.enter()
	i.can("touch file")
	i.cannot(busyError, "rm .git")
}

func TestALockReturnsAfterAChangeFromOutside(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	i := h.enter()
	h.outside("git config a.b outside; rm -r .tyba .git/hooks; mkdir .vscode")
	for _, name := range []string{".git/config", ".tyba", ".git/hooks", ".vscode"} {
		testkit.Await(t, "a lock on "+name, func() bool {
			output, _ := i.try("touch -c " + name)
			return strings.Contains(output, readOnlyError)
		})
	}
	if got := i.can("git config a.b"); got != "outside\n" {
		t.Errorf("inside, the setting is %q", got)
	}
}

func TestAJailThatCannotBeMendedEnds(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.outside("cp " + h.Binary + " ~/tyba")
	h.Binary = h.path("~/tyba")
	i := h.enter()
	h.outside("chmod -x ~/tyba; git config a.b outside")
	if cause := fmt.Sprint(<-i.broken); !strings.Contains(cause, ".git/config was replaced from outside") {
		t.Errorf("the cause is %q", cause)
	}
	if i.cmd.Wait() == nil {
		t.Error("the shell ended well")
	}
}

func TestTheKernelsOtherWaysOutAreClosed(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	listen := func(network, address string) (dial string) {
		listener, err := net.Listen(network, address)
		testkit.Must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		dial = fmt.Sprint(h.Binary, " ", network, " ", listener.Addr(), " dial")
		h.outside(dial)
		return dial
	}
	// The user's shell may have left a directory open.
	open, err := unix.Open(h.dir, unix.O_RDONLY|unix.O_DIRECTORY, 0)
	testkit.Must(t, err)
	defer unix.Close(open)

	i := h.enter()
	i.can(listen("tcp", "127.0.0.1:0"))
	i.cannot("No such", "kill -0 "+strconv.Itoa(os.Getpid()))
	i.cannot("operation not permitted", h.Binary+" type", h.Binary+" keyring")
	if held := i.can("ls -l /proc/[0-9]*/fd/ || true"); strings.Contains(held, h.dir) {
		t.Errorf("the jail holds:\n%s", held)
	}
	if !ClosesAbstractSockets() {
		needs.Missing(t, "this kernel cannot close abstract sockets")
	}
	i.cannot("operation not permitted", listen("unix", "@tyba-test-"+strconv.Itoa(os.Getpid())))
}

func TestTheLocksOfManyWorktreesHold(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.outside("for n in 1 2 3 4 5 6 7 8; do git worktree add -q ~/tree$n; done; git init -q deps/a")
	i := h.enter()
	i.cannot("Read-only", "echo x > ~/tree8/.git", "touch ~/tree8/.claude/settings.json", "echo x > .git/worktrees/tree8/commondir",
		"touch deps/a/.git/hooks/pre-commit", "echo x > deps/a/.git/config")
	i.cannot("busy", "mv .git/worktrees/tree8 .git/worktrees/moved", "mv deps/a/.git deps/a/moved", "mv deps moved")
	i.can("touch .claude/worktrees/new ~/tree8/new && git -C ~/tree8 add new && git -C ~/tree8 commit -qm New")
}

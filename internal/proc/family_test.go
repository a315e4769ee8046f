package proc_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"tyba/internal/proc"
)

// roleVariable makes the test binary one of a family: an adopter, whose child starts an orphan and ends.
const roleVariable = "PROC_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "adopter":
		check(proc.AdoptOrphans())
		parent := play("parent")
		check(bindToSelf(parent))
		parent.Stdout = os.Stdout
		check(parent.Run())
		fmt.Println("orphaned")
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "parent":
		orphan := play("orphan")
		check(orphan.Start())
		fmt.Println(orphan.Process.Pid)
	case "orphan":
		time.Sleep(2 * time.Minute)
	default:
		m.Run()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func play(role string) *exec.Cmd {
	self, err := os.Executable()
	check(err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// startFamily returns once the orphan's parent has ended.
func startFamily(t *testing.T) (adopter, orphan proc.ID) {
	t.Helper()
	cmd := play("adopter")
	_, err := cmd.StdinPipe()
	check(err)
	out, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	var pid int
	_, err = fmt.Fscanf(bufio.NewReader(out), "%d\norphaned\n", &pid)
	check(err)
	adopter, err = proc.Identify(cmd.Process.Pid)
	check(err)
	orphan, err = proc.Identify(pid)
	check(err)
	t.Cleanup(func() {
		orphan.Signal(os.Kill)
		adopter.Signal(os.Kill)
		_ = cmd.Wait()
	})
	return adopter, orphan
}

func TestAnOrphanStaysInItsOwnFamily(t *testing.T) {
	adopter, orphan := startFamily(t)
	stranger, _ := startFamily(t)
	ancestors, err := proc.Ancestors(orphan.PID)
	if err != nil || !slices.Contains(ancestors, adopter) || slices.Contains(ancestors, stranger) {
		t.Errorf("the ancestors are %v (%v), want %v and not %v", ancestors, err, adopter, stranger)
	}
	if !slices.Contains(adopter.Descendants(), orphan) || slices.Contains(stranger.Descendants(), orphan) {
		t.Errorf("%v should be in %v and not in %v", orphan, adopter.Descendants(), stranger.Descendants())
	}
	if ancestors, err := proc.Ancestors(adopter.PID); err != nil || slices.Contains(ancestors, adopter) {
		t.Errorf("the ancestors of %v are %v (%v)", adopter, ancestors, err)
	}
}

func TestKillingATreeReachesItsOrphansAndNoOthers(t *testing.T) {
	adopter, orphan := startFamily(t)
	_, bystander := startFamily(t)
	adopter.KillTree()
	if adopter.Alive() || orphan.Alive() || !bystander.Alive() {
		t.Errorf("alive: the adopter %v, its orphan %v, a bystander %v", adopter.Alive(), orphan.Alive(), bystander.Alive())
	}
}

func TestAReusedPidIsAnotherProcess(t *testing.T) {
	self, err := proc.Identify(os.Getpid())
	check(err)
	if earlier := (proc.ID{PID: self.PID, Start: self.Start - 1}); !self.Alive() || earlier.Alive() {
		t.Errorf("alive: this process %v, an earlier one with its pid %v", self.Alive(), earlier.Alive())
	}
}

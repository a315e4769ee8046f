//go:build unix

package paths

import (
	"os"
	"path/filepath"
	"testing"

	"tyba/internal/testkit"
)

func TestResolveAgreesWithTheKernel(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	testkit.Must(t, os.MkdirAll(dir+"/a/b", 0o700))
	links := map[string]string{"relative": "a/b", "chain": dir + "/relative", "a/b/up": "../..", "circle": "circle", "dangling": "gone/deeper"}
	for name, target := range links {
		testkit.Must(t, os.Symlink(target, dir+"/"+name))
	}
	resolved := func(name string) string {
		end, _ := Resolve(dir + "/" + name)
		return end
	}
	for _, name := range []string{"relative", "chain/..", "chain/up/chain/./up", "a//b/"} {
		want, err := filepath.EvalSymlinks(dir + "/" + name)
		if err != nil || resolved(name) != want {
			t.Errorf("%s leads to %s, want %s (%v)", name, resolved(name), want, err)
		}
	}
	if got := resolved("dangling/file"); got != dir+"/gone/deeper/file" {
		t.Errorf("a dangling link leads to %s", got)
	}
	if _, err := os.Stat(resolved("circle")); err == nil {
		t.Error("a circle leads somewhere")
	}
}

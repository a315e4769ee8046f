package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"tyba/internal/proc"
	"tyba/internal/testkit"
)

func TestMachinesTakeTurnsOnASharedFileSystem(t *testing.T) {
	for name, test := range map[string]struct {
		change           func(*claim)
		refused, removed bool
	}{
		"a process here":            {func(*claim) {}, false, false},
		"one here by another name":  {func(c *claim) { c.Host.Name = "renamed" }, false, false},
		"a container here":          {func(c *claim) { c.Host.Namespace, c.Host.Name, c.Process = "other", "box", proc.ID{} }, false, false},
		"a dead process here":       {func(c *claim) { c.Process.Start-- }, false, true},
		"one from before a restart": {func(c *claim) { c.Host.Boot = "earlier" }, false, true},
		"another machine":           {func(c *claim) { c.Host.Boot, c.Host.Name = "other", "devbox" }, true, false},
		"another of the same name":  {func(c *claim) { c.Host.Boot, c.Host.Machine = "other", "other" }, true, false},
		"another mount here":        {func(c *claim) { c.Device++ }, true, false},
	} {
		synctest.Test(t, func(t *testing.T) { // for the pauses between attempts
			path := scratchPath(t)
			testkit.Must(t, os.MkdirAll(path+claimsSuffix, 0o700))
			first := openAt(t, path)
			files, err := os.ReadDir(path + claimsSuffix)
			testkit.Must(t, err)
			var rival claim
			testkit.Must(t, errors.Join(readJSON(filepath.Join(path+claimsSuffix, files[0].Name()), &rival), first.Close()))
			test.change(&rival)
			file := filepath.Join(path+claimsSuffix, "rival.json")
			testkit.Must(t, rival.write(file))

			useErr := use(path)
			failure, refused := errors.AsType[*Failure](useErr)
			_, err = os.Stat(file)
			if refused != test.refused || refused && failure.Cause != Shared || errors.Is(err, fs.ErrNotExist) != test.removed {
				t.Errorf("%s: %v; its claim: %v", name, useErr, err)
			}
			testkit.Must(t, errors.Join(os.RemoveAll(file), use(path)))
			if left, _ := os.ReadDir(path + claimsSuffix); len(left) > 0 {
				t.Errorf("%s: the claims %v are left", name, left)
			}
		})
	}
}

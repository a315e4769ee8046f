package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"tyba/internal/proc"
	"tyba/internal/shellquote"
)

// The users of a write-ahead log share memory, so they must all go through one kernel and one mount.
// On a network file system, machines therefore take turns. Locks cannot be trusted to reach across,
// so each process leaves a claim in a directory and then looks for the others'.

const claimsSuffix = "-claims"

// A claim says that a process has the database open.
type claim struct {
	Host    host    `json:"host"`
	Device  uint64  `json:"device"`
	Process proc.ID `json:"process"`
}

// claimDatabase keeps other machines from the database at path until release is called.
func claimDatabase(path string) (release func(), err error) {
	dir := path + claimsSuffix
	// The machine that serves the files sees a local disk, and knows by the directory that they are shared.
	if _, err := os.Stat(dir); err != nil && !onNetwork(filepath.Dir(path)) {
		return func() {}, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	own := claim{Host: thisHost()}
	if own.Device, err = deviceOf(dir); err != nil {
		return nil, err
	}
	if own.Process, err = proc.Identify(os.Getpid()); err != nil {
		return nil, err
	}
	name := filepath.Join(dir, rand.Text()+".json")
	release = func() { _ = os.Remove(name) }
	// Most commands are over in a moment. The pause is random so that two which meet do not meet again.
	const attempts = 10
	for attempt := 1; ; attempt++ {
		if err := own.write(name); err != nil {
			return nil, err
		}
		err := own.checkRivals(path)
		if err == nil {
			return release, nil
		}
		release()
		if attempt == attempts {
			return nil, err
		}
		time.Sleep(mathrand.N(100 * time.Millisecond))
	}
}

// write renames the claim into place, so that nobody reads half of it.
func (c claim) write(name string) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	draft := name + ".new"
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, name)
}

// checkRivals fails if a claim may be that of a living process behind another mount. It removes those known to be dead.
func (c claim) checkRivals(path string) error {
	files, err := os.ReadDir(path + claimsSuffix)
	if err != nil {
		return err
	}
	for _, file := range files {
		name := filepath.Join(path+claimsSuffix, file.Name())
		if filepath.Ext(name) != ".json" {
			continue
		}
		var other claim
		err := readJSON(name, &other)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return sharedFailure(path, "another machine")
		case c.Host.rebootedSince(other.Host), c.Host.sharesProcesses(other.Host) && !other.Process.Alive():
			_ = os.Remove(name)
		case c.Host.Boot != other.Host.Boot, c.Device != other.Device:
			return sharedFailure(path, other.Host.Name)
		}
	}
	return nil
}

func sharedFailure(path, user string) error {
	return &Failure{
		Cause:   Shared,
		Problem: fmt.Sprintf("the history at %s is in use on %s, and over a network only one machine at a time can use it", path, user),
		Remedy: "end tyba there, or give each machine a history of its own: set XDG_STATE_HOME to a directory that no other uses\n" +
			"if no tyba runs there any more, run `rm " + shellquote.Word(path+claimsSuffix) + "/*`",
	}
}

func readJSON[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

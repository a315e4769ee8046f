package registry

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"tyba/internal/api"
	"tyba/internal/channel"
	"tyba/internal/control"
	"tyba/internal/proc"
)

// The runtime directory has two things for each session: a private directory
// with its channels, and beside it an entry that appears once it takes calls.
const entrySuffix = ".json"

type entry struct {
	Session api.Session `json:"session"`
	Process proc.ID     `json:"process"`
}

// suspended returns the state of a session that cannot respond.
func (e entry) suspended() control.State {
	e.Session.Suspended = true
	return control.State{Session: e.Session}
}

// A place is the path of a session's private directory.
type place string

func placeOf(runtime string, id api.SessionID) place {
	return place(filepath.Join(runtime, string(id)))
}

func (p place) entry() string   { return string(p) + entrySuffix }
func (p place) control() string { return channel.Address(string(p), "control") }
func (p place) hook() string    { return channel.Address(string(p), "hook") }

func (p place) client() control.Client {
	return control.Client{Session: api.SessionID(filepath.Base(string(p))), Address: p.control()}
}

func (p place) exists() bool    { return exists(string(p)) }
func (p place) announced() bool { return exists(p.entry()) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (p place) remove() error {
	return errors.Join(os.RemoveAll(p.entry()), os.RemoveAll(string(p)))
}

func (p place) read() (e entry, err error) {
	data, err := os.ReadFile(p.entry())
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	return e, err
}

// entriesIn returns the sessions that have announced themselves.
func entriesIn(dir string) []entry {
	files, _ := os.ReadDir(dir) // no directory, no sessions
	var entries []entry
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), entrySuffix); ok {
			// One that cannot be read has just been removed.
			if e, err := placeOf(dir, api.SessionID(id)).read(); err == nil {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

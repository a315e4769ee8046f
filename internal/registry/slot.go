package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tyba/internal/api"
	"tyba/internal/channel"
	"tyba/internal/control"
	"tyba/internal/proc"
	"tyba/internal/store"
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

func (p place) exists() bool {
	_, err := os.Lstat(string(p))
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

// A Slot is this process's place among the sessions: an id, a private directory and a control channel.
type Slot struct {
	ID api.SessionID
	// Process is this one.
	Process proc.ID

	registry *Registry
	place    place
	started  time.Time
	// stopServing does nothing until Serve has been called.
	stopServing func() error
}

// Reserve records a new session and makes its directory.
func (r *Registry) Reserve(gated bool) (*Slot, error) {
	self, err := proc.Identify(os.Getpid())
	if err != nil {
		return nil, err
	}
	for {
		// Recorded first, so that a sweep finds whatever a crash leaves.
		id, err := r.store.BeginSession(store.Session{Gated: gated, Runtime: r.dir, Process: self})
		if err != nil {
			return nil, fmt.Errorf("record the session: %w", err)
		}
		place := placeOf(r.dir, id)
		err = os.Mkdir(string(place), 0o700)
		if err == nil {
			return &Slot{ID: id, Process: self, registry: r, place: place, started: time.Now(), stopServing: func() error { return nil }}, nil
		}
		// The name is taken if a session of another or a deleted database has it.
		if endErr := r.store.EndSession(id); endErr != nil || !errors.Is(err, fs.ErrExist) {
			return nil, errors.Join(err, endErr)
		}
	}
}

// Dir returns the session's private directory.
func (s *Slot) Dir() string { return string(s.place) }

// Lock returns the file that a watchdog inherits, so that no other host forgets the session before it has swept.
func (s *Slot) Lock() *os.File { return s.registry.store.Lock(s.ID) }

// HookAddress returns where the session's hook channel belongs.
func (s *Slot) HookAddress() string { return s.place.hook() }

// Describe returns a description with what the slot knows filled in: the id, the start and the tmux pane.
func (s *Slot) Describe() api.Session {
	session := api.Session{ID: s.ID, Started: s.started}
	if socket, _, _ := strings.Cut(os.Getenv("TMUX"), ","); socket != "" {
		session.Tmux = api.Pane{Socket: socket, ID: os.Getenv("TMUX_PANE")}
	}
	return session
}

// Serve opens the control channel and announces the session.
func (s *Slot) Serve(backend control.Backend) error {
	stop, err := control.Serve(s.place.control(), backend, s.registry.gated)
	if err != nil {
		return fmt.Errorf("open the control channel: %w", err)
	}
	s.stopServing = stop

	state, _ := backend.State()
	data, err := json.Marshal(entry{Session: state.Session, Process: s.Process})
	if err != nil {
		return err
	}
	// Renamed into place, so that nobody reads half of it.
	draft := filepath.Join(s.Dir(), "entry")
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, s.place.entry())
}

// Release sends watchers the last state, closes the channel and removes the session's files and grants.
func (s *Slot) Release() error {
	// First, since a session that is listed and does not respond is taken for suspended.
	unlisted := os.RemoveAll(s.place.entry())
	_ = s.stopServing()
	return errors.Join(unlisted, s.place.remove(), s.registry.store.EndSession(s.ID))
}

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
	"tyba/internal/control"
	"tyba/internal/proc"
	"tyba/internal/store"
)

// A Slot is this process's place among the sessions: an id, a private directory and a control channel.
type Slot struct {
	ID api.SessionID
	// Process is this one.
	Process proc.ID

	registry *Registry
	place    place
	started  time.Time
	backend  control.Backend

	// listeners open the channels by address, and stops close each one that was ever opened.
	listeners map[string]Listener
	stops     []func() error
	// stopRestoring does nothing until Serve has been called.
	stopRestoring func()
}

// A Listener opens a channel.
type Listener func(address string) (stop func() error, err error)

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
			return &Slot{
				ID: id, Process: self, registry: r, place: place, started: time.Now(),
				listeners: map[string]Listener{}, stopRestoring: func() {},
			}, nil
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

// Listen opens a channel in the session's directory until the slot is released. It comes before Serve.
func (s *Slot) Listen(address string, listen Listener) error {
	stop, err := listen(address)
	if err == nil {
		s.listeners[address] = listen
		s.stops = append(s.stops, stop)
	}
	return err
}

// Serve opens the control channel and announces the session.
func (s *Slot) Serve(backend control.Backend) error {
	s.backend = backend
	err := s.Listen(s.place.control(), func(address string) (func() error, error) {
		return control.Serve(address, backend, s.registry.gated)
	})
	if err != nil {
		return fmt.Errorf("open the control channel: %w", err)
	}
	if err := s.announce(); err != nil {
		return err
	}
	s.stopRestoring = s.restoreWhenRemoved()
	return nil
}

func (s *Slot) announce() error {
	state, _ := s.backend.State()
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

// Release sends watchers the last state, closes the channels and removes the session's files and grants.
func (s *Slot) Release() error {
	s.stopRestoring()
	// First, since a session that is listed and does not respond is taken for suspended.
	unlisted := os.RemoveAll(s.place.entry())
	for _, stop := range s.stops {
		_ = stop()
	}
	return errors.Join(unlisted, s.place.remove(), s.registry.store.EndSession(s.ID))
}

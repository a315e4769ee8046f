package registry

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"tyba/internal/api"
	"tyba/internal/dirs"
	"tyba/internal/lang"
	"tyba/internal/proc"
	"tyba/internal/store"
)

// The system removes the runtime directory at logout, though a session under tmux lives on.
// Such a session puts its files back as soon as it can, which may be at the next login.

// restoreInterval also lets the removal finish first.
const restoreInterval = 200 * time.Millisecond

// restoreWhenRemoved does nothing if the system has no watcher to spare. The session can then still be stopped.
func (s *Slot) restoreWhenRemoved() (stop func()) {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var restoring sync.WaitGroup
	restoring.Go(func() {
		// Closing waits for the kernel for some 20 ms, which the session's end need not.
		defer func() { go files.Close() }()
		for ctx.Err() == nil {
			if files.Add(s.place.entry()) == nil {
				select {
				case <-files.Events:
				case <-files.Errors:
				case <-ctx.Done():
				}
			} else if s.place.announced() {
				return
			}
			select {
			case <-time.After(restoreInterval):
				_ = s.restore() // it is tried again for as long as the entry is missing
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		restoring.Wait()
	}
}

// restore leaves the old channels open, for the hooks that wait on them and for a jail that has one mounted.
func (s *Slot) restore() error {
	if s.place.announced() {
		return nil
	}
	for _, dir := range []string{s.registry.dir, s.Dir()} {
		if err := dirs.MakePrivate(dir); err != nil {
			return err
		}
	}
	for address, listen := range s.listeners {
		if exists(address) {
			continue
		}
		if err := s.Listen(address, listen); err != nil {
			return err
		}
	}
	return s.announce()
}

// unreachable gives the agents' sessions whose directory is gone a moment to restore it, and returns those that do not.
func (r *Registry) unreachable() (lost []store.Session) {
	proc.Await(5*restoreInterval, func() bool {
		sessions, _ := r.store.Sessions() // without the database, the directory is all there is to go by
		lost = slices.DeleteFunc(sessions, func(s store.Session) bool {
			return s.Runtime != r.dir || s.Agent.PID == 0 || placeOf(r.dir, s.ID).announced() || !s.Process.Alive()
		})
		return len(lost) == 0
	})
	// One with a directory and no entry is starting or ending.
	return slices.DeleteFunc(lost, func(s store.Session) bool { return placeOf(r.dir, s.ID).exists() })
}

func describeUnreachable(s store.Session) api.Session {
	return api.Session{
		ID: s.ID, Gated: s.Gated, PID: s.Agent.PID, Status: api.Running, Suspended: s.Process.Suspended(),
		Notice: lang.Say("its runtime directory was removed, so its calls are denied; `tyba stop {1}` ends it", string(s.ID)),
	}
}

package control

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"tyba/internal/api"
	"tyba/internal/dirs"
)

// linger is how long a session that has ended stays in a watch.
const linger = time.Minute

// A watch follows every session that appears in the runtime directory.
type watch struct {
	*Local
	followers sync.WaitGroup
	// changed holds at most one signal, so that changes pile up in the board and not in a queue.
	changed chan struct{}

	mu    sync.Mutex
	board board
	// followed has the latest session of each id. Another database can give out the id of one that lingers.
	followed map[api.SessionID]*entry
}

// Watch implements [Client].
func (l *Local) Watch(ctx context.Context) (<-chan api.Snapshot, error) {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch for sessions: %w", err)
	}
	if err := files.Add(l.runtime); err != nil {
		_ = files.Close()
		return nil, fmt.Errorf("watch for sessions: %w", err)
	}
	w := &watch{Local: l, changed: make(chan struct{}, 1), board: board{}, followed: map[api.SessionID]*entry{}}
	snapshots := make(chan api.Snapshot)
	go func() {
		defer close(snapshots)
		defer w.followers.Wait()
		w.followAll(ctx)
		w.followers.Go(func() { w.discover(ctx, files) })
		w.publish(ctx, snapshots)
	}()
	return snapshots, nil
}

func (w *watch) publish(ctx context.Context, snapshots chan<- api.Snapshot) {
	for out := snapshots; ; {
		var latest api.Snapshot
		if out != nil {
			w.mu.Lock()
			latest = w.board.snapshot()
			w.mu.Unlock()
		}
		select {
		case out <- latest:
			out = nil
		case <-w.changed:
			out = snapshots
		case <-ctx.Done():
			return
		}
	}
}

func (w *watch) discover(ctx context.Context, files *fsnotify.Watcher) {
	defer files.Close()
	for {
		select {
		case event := <-files.Events:
			id, isEntry := strings.CutSuffix(filepath.Base(event.Name), entrySuffix)
			if event.Name == w.runtime && dirs.MakePrivate(w.runtime) == nil && files.Add(w.runtime) == nil {
				w.followAll(ctx) // a cleaner of temp files had removed the directory
			} else if e, err := placeOf(w.runtime, api.SessionID(id)).read(); isEntry && err == nil {
				w.start(ctx, e)
			}
		case <-files.Errors:
			w.followAll(ctx) // events were lost
		case <-ctx.Done():
			return
		}
	}
}

// followAll gives the sessions that exist a moment to report, so that the first snapshot is whole.
func (w *watch) followAll(ctx context.Context) {
	var reports []<-chan struct{}
	for _, e := range w.entries() {
		reports = append(reports, w.start(ctx, e))
	}
	moment, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for _, reported := range reports {
		select {
		case <-reported:
		case <-moment.Done():
		}
	}
}

// start follows a session unless that is under way. The channel is closed once it is on the board.
func (w *watch) start(ctx context.Context, e entry) <-chan struct{} {
	reported := make(chan struct{})
	report := sync.OnceFunc(func() { close(reported) })
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := w.followed[e.Session.ID]; known != nil && known.Session.Started.Equal(e.Session.Started) {
		report()
		return reported
	}
	w.followed[e.Session.ID] = &e
	delete(w.board, e.Session.ID)
	w.followers.Go(func() {
		seen := w.follow(ctx, &e, report)
		if report(); seen {
			w.change(&e, func() { w.board.end(e.Session.ID) })
			select {
			case <-time.After(linger):
			case <-ctx.Done():
			}
		}
		w.change(&e, func() {
			delete(w.board, e.Session.ID)
			delete(w.followed, e.Session.ID)
		})
	})
	return reported
}

// follow applies a session's updates until it hangs up, and reports whether there were any.
func (w *watch) follow(ctx context.Context, e *entry, report func()) (seen bool) {
	if seen = e.Process.Suspended(); seen {
		w.change(e, func() { w.board.apply(e.unresponsive()) })
		report()
	}
	session, err := w.call(ctx, e.Session.ID, call{Op: opWatch})
	if err != nil {
		return seen
	}
	defer session.close()
	for {
		var u update
		if session.receive(&u) != nil {
			return seen
		}
		w.change(e, func() { w.board.apply(u) })
		report()
		seen = true
	}
}

// change edits the board for a session, unless another has its id by now.
func (w *watch) change(e *entry, edit func()) {
	w.mu.Lock()
	if w.followed[e.Session.ID] == e {
		edit()
	}
	w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

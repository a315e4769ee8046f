package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The journal lets another process finish the checkpoints of a session that has died. It has one
// whole snapshot, and for each open checkpoint the directories in which that differs from it.
const (
	baseName   = "base"
	openPrefix = "open-"
)

type journalEntry struct {
	Host   string
	Call   int64
	Start  time.Time
	Scope  Scope
	Limits Limits
	Before snapshot
}

func (c *Checkpoint) journalPath() string {
	return c.recorder.store.path(workDir, openPrefix+strconv.FormatInt(c.call, 10))
}

func (c *Checkpoint) writeJournal() error {
	r := c.recorder
	host, _ := os.Hostname() // the same failure would come at the recovery
	entry := journalEntry{Host: host, Call: c.call, Start: c.start, Scope: c.Scope, Limits: r.Limits, Before: *c.before}
	if c.Whole {
		if r.base == nil {
			if err := writeGob(r.store.path(workDir, baseName), c.before); err != nil {
				return err
			}
			r.base = c.before
		}
		entry.Before.Dirs = map[string]listing{}
		for dir, entries := range c.before.Dirs {
			if inBase, known := r.base.Dirs[dir]; !known || !entries.equal(inBase) {
				entry.Before.Dirs[dir] = entries
			}
		}
	}
	return writeGob(c.journalPath(), entry)
}

// writeGob leaves the whole file or none.
func writeGob[T any](path string, value T) error {
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := cmp.Or(gob.NewEncoder(file).Encode(value), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func readGob[T any](path string) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	err = gob.NewDecoder(bufio.NewReader(file)).Decode(&value)
	return value, err
}

// Recover finishes the stores whose writers have died. The limits are those that each had.
func Recover(options Options) (err error) {
	entries, _ := os.ReadDir(options.Dir) // absent until the first checkpoint
	for _, entry := range entries {
		if !isUnfinished(filepath.Join(options.Dir, entry.Name())) {
			continue
		}
		store := Open(options.Dir, entry.Name(), options.Git())
		if free, _ := store.lock.TryLock(); free {
			err = errors.Join(err, recoverStore(options, store))
		}
	}
	return err
}

func recoverStore(options Options, store *Store) error {
	journal, err := readJournal(store)
	host, _ := os.Hostname()
	if len(journal) > 0 && journal[0].Host != host {
		return store.lock.Unlock() // the project is that machine's
	}
	r := NewRecorder(options, "")
	r.use(store)
	if len(journal) > 0 {
		err = errors.Join(err, store.listHeld(context.Background()))
	}
	for _, entry := range journal {
		r.Limits = entry.Limits
		if entry.Scope.Whole {
			r.last = &entry.Before
		}
		r.open = append(r.open, &Checkpoint{
			Scope: entry.Scope, recorder: r, start: entry.Start, before: &entry.Before, call: entry.Call, later: map[string]File{},
		})
	}
	if len(journal) > 0 {
		err = errors.Join(err, r.recallLater())
	}
	return errors.Join(err, r.Close())
}

// readJournal returns the entries that can be read, the oldest first.
func readJournal(store *Store) (journal []journalEntry, err error) {
	files, err := os.ReadDir(store.path(workDir))
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), openPrefix) || strings.HasSuffix(file.Name(), ".new") {
			continue
		}
		entry, readErr := readGob[journalEntry](store.path(workDir, file.Name()))
		if readErr == nil && entry.Scope.Whole {
			var base snapshot
			if base, readErr = readGob[snapshot](store.path(workDir, baseName)); readErr == nil {
				maps.Copy(base.Dirs, entry.Before.Dirs)
				entry.Before.Dirs = base.Dirs
			}
		}
		if err = errors.Join(err, readErr); readErr == nil {
			journal = append(journal, entry)
		}
	}
	slices.SortFunc(journal, func(a, b journalEntry) int { return a.Start.Compare(b.Start) })
	return journal, err
}

// recallLater tells the open checkpoints of the calls that began and ended after them.
func (r *Recorder) recallLater() error {
	ctx := context.Background()
	calls, err := r.store.calls(ctx)
	if err != nil {
		return err
	}
	first, _ := slices.BinarySearch(calls, r.open[0].call)
	changes, err := r.store.Changes(ctx, calls[first:])
	for _, change := range changes {
		for _, c := range r.open {
			if c.start.Before(change.Start) {
				c.noteLater(change)
			}
		}
	}
	return err
}

package checkpoint

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The journal lets another process finish the checkpoints of a session that has died. It has one
// whole snapshot, and for each open checkpoint the directories in which that differs from it.
const (
	baseName    = "base"
	openPrefix  = "open-"
	draftSuffix = ".new"
)

// A journal file has one of these, and then any number of [journalDir].
type journalEntry struct {
	Host   string
	Call   int64
	Start  time.Time
	Scope  Scope
	Limits Limits
	Repos  []repositoryState

	dirs map[string]listing
}

type journalDir struct {
	Path    string
	Entries listing
}

func (c *Checkpoint) journalPath() string {
	return c.recorder.store.path(workDir, openPrefix+strconv.FormatInt(c.call, 10))
}

func (c *Checkpoint) writeJournal() error {
	r := c.recorder
	if c.Whole && r.base == nil {
		if err := (journalEntry{dirs: c.before.Dirs}).write(r.store.path(workDir, baseName)); err != nil {
			return err
		}
		r.base = c.before
	}
	host, _ := os.Hostname() // the same failure would come at the recovery
	entry := journalEntry{Host: host, Call: c.call, Start: c.start, Scope: c.Scope, Limits: r.Limits, Repos: c.before.Repos, dirs: maps.Clone(c.before.Dirs)}
	if c.Whole {
		maps.DeleteFunc(entry.dirs, func(dir string, entries listing) bool {
			inBase, known := r.base.Dirs[dir]
			return known && entries.equal(inBase)
		})
	}
	return entry.write(c.journalPath())
}

// write leaves the whole file or none.
func (e journalEntry) write(path string) error {
	file, err := os.OpenFile(path+draftSuffix, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	encoder := gob.NewEncoder(buffer)
	err = encoder.Encode(e)
	for dir, entries := range e.dirs {
		err = cmp.Or(err, encoder.Encode(journalDir{dir, entries}))
	}
	if err := cmp.Or(err, buffer.Flush(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func readJournalFile(path string) (entry journalEntry, err error) {
	file, err := os.Open(path)
	if err != nil {
		return entry, err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	if err := decoder.Decode(&entry); err != nil {
		return entry, err
	}
	entry.dirs = map[string]listing{}
	for {
		var dir journalDir
		if err := decoder.Decode(&dir); errors.Is(err, io.EOF) {
			return entry, nil
		} else if err != nil {
			return entry, err
		}
		entry.dirs[dir.Path] = dir.Entries
	}
}

// Recover finishes the stores whose writers have died. The limits are those that each had.
func Recover(options Options) (err error) {
	entries, _ := os.ReadDir(options.Dir) // absent until the first checkpoint
	for _, entry := range entries {
		store := storeAt(options.Dir, entry.Name())
		if !store.isUnfinished() {
			continue
		}
		if free, _ := store.lock.TryLock(); free {
			err = errors.Join(err, recoverStore(options, store.using(options.Git())))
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
		before := &snapshot{Dirs: entry.dirs, Repos: entry.Repos}
		if entry.Scope.Whole {
			r.last = before
		}
		r.open = append(r.open, &Checkpoint{
			Scope: entry.Scope, recorder: r, start: entry.Start, before: before, call: entry.Call, later: map[string]File{},
		})
	}
	if len(journal) > 0 {
		err = errors.Join(err, r.recallLater())
	}
	return errors.Join(err, r.close(true))
}

// readJournal returns the entries that can be read, the oldest first.
func readJournal(store *Store) (journal []journalEntry, err error) {
	files, err := os.ReadDir(store.path(workDir))
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), openPrefix) || strings.HasSuffix(file.Name(), draftSuffix) {
			continue
		}
		entry, readErr := readJournalFile(store.path(workDir, file.Name()))
		if readErr == nil && entry.Scope.Whole {
			var base journalEntry
			if base, readErr = readJournalFile(store.path(workDir, baseName)); readErr == nil {
				maps.Copy(base.dirs, entry.dirs)
				entry.dirs = base.dirs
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

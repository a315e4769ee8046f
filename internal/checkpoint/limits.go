package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Limits bound what is saved.
type Limits struct {
	// FileSize is the most bytes of a file that git does not have already, and TotalSize those of all stores.
	FileSize, TotalSize int64
	// Age is how long a store stays after its session has ended.
	Age time.Duration
}

// checkpointSize is the most that one checkpoint copies, so that none pushes out all the others.
func (l Limits) checkpointSize() int64 { return l.TotalSize / 4 }

// UndoSize is the most that an undo saves of what it replaces, which is all that one checkpoint can hold.
func (l Limits) UndoSize() int64 { return 2 * l.checkpointSize() }

// mirrorSize is the most that is copied of a git directory.
func (l Limits) mirrorSize() int64 { return l.TotalSize / 16 }

// Prune deletes the finished stores in dir that are too old, and then the oldest until all fit. It reports whether they do.
func Prune(dir string, limits Limits) (fits bool, err error) {
	type finished struct {
		store *Store
		ended time.Time
		size  int64
	}
	var stores []finished
	var total int64
	entries, _ := os.ReadDir(dir) // absent until the first checkpoint
	for _, entry := range entries {
		store := storeAt(dir, entry.Name())
		used := store.usage()
		info, err := entry.Info()
		if err != nil || store.isUnfinished() || used.spared != 0 && time.Since(info.ModTime()) < min(sparedFor, limits.Age) {
			total += used.counted()
			continue
		}
		total += used.bytes
		stores = append(stores, finished{store, info.ModTime(), used.bytes})
	}
	slices.SortFunc(stores, func(a, b finished) int { return a.ended.Compare(b.ended) })
	for _, oldest := range stores {
		if total <= limits.TotalSize && time.Since(oldest.ended) <= limits.Age {
			break
		}
		// One that is being created has its lock, and not yet its work.
		if free, _ := oldest.store.lock.TryLock(); free {
			err = errors.Join(err, oldest.store.remove())
			total -= oldest.size
		}
	}
	return total <= limits.TotalSize, err
}

func (s *Store) isUnfinished() bool {
	_, err := os.Lstat(s.path(workDir))
	return err == nil
}

// usage is the room that a store takes. Mirrors take none to speak of.
type usage struct {
	bytes int64
	// kept has the bytes of each call's deleted git directories. Those of the call with the most are
	// spared: a repository may be larger than any limit, and took that room before it was deleted.
	kept   map[int64]int64
	spared int64
}

// sparedFor is how long after its session that lasts.
const sparedFor = 24 * time.Hour

func (s *Store) usage() usage {
	u := usage{bytes: sizeOf(s.Objects()), kept: map[int64]int64{}}
	entries, _ := os.ReadDir(s.path(keptDir)) // seldom there
	for _, entry := range entries {
		call, _ := strconv.ParseInt(entry.Name(), 10, 64)
		u.kept[call] = sizeOf(s.path(keptDir, entry.Name()))
		u.bytes += u.kept[call]
		if u.kept[call] > u.kept[u.spared] {
			u.spared = call
		}
	}
	return u
}

// counted returns the bytes without those that are spared.
func (u usage) counted() int64 { return u.bytes - u.kept[u.spared] }

func sizeOf(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil // what has gone takes no room
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

// enforceLimits makes room once the session has added a good deal: among ended sessions first, and then among its own changes.
func (r *Recorder) enforceLimits(ctx context.Context) error {
	if r.store.written-r.checkedAt < r.Limits.TotalSize/16 {
		return nil
	}
	r.checkedAt = r.store.written
	used := r.store.usage()
	if used.counted() <= r.Limits.TotalSize/2 {
		if fits, err := Prune(r.Dir, r.Limits); fits || err != nil {
			return err
		}
	}
	var drop []int64
	room := r.Limits.TotalSize / 4
	for i, call := range slices.Backward(slices.Sorted(maps.Keys(r.sizes))) {
		if call == used.spared {
			continue
		}
		room -= r.sizes[call] + used.kept[call]
		if room < 0 && i < len(r.sizes)-1 {
			drop = append(drop, call)
		}
	}
	keep := r.last.ownBlobs()
	for _, c := range r.open {
		keep = append(keep, c.before.ownBlobs()...)
	}
	if err := r.store.compact(ctx, drop, keep); err != nil {
		return err
	}
	if err := r.store.listHeld(ctx); err != nil {
		return err
	}
	maps.DeleteFunc(r.sizes, func(call, _ int64) bool { return slices.Contains(drop, call) })
	_, err := Prune(r.Dir, r.Limits)
	return err
}

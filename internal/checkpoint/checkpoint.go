package checkpoint

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"
)

// finishTimeout is generous, since the call has run and nothing would be gained by giving up.
const finishTimeout = 5 * time.Minute

// A Checkpoint is the project as it was before a call that has not been seen to end.
type Checkpoint struct {
	Scope
	recorder *Recorder
	start    time.Time
	before   *snapshot
	// call is zero until the call is in the history.
	call int64

	// later has each path as it was before the first later call that changed it, and undone as it was before an undo.
	later, undone map[string]File
	// recorded is the change as the history last had it, and reported as it was at [Checkpoint.Report]. Either may be nil.
	recorded, reported *Change
}

// Gaps returns what the checkpoint lacks of the stakes.
func (c *Checkpoint) Gaps(stakes Stakes) []Gap { return c.before.gaps(stakes) }

// Begin ties the checkpoint to a call that is about to run. From here on it outlives the process.
func (c *Checkpoint) Begin(call int64) error {
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	if !slices.Contains(c.recorder.open, c) {
		return nil
	}
	c.call = call
	return c.writeJournal()
}

// Discard drops the checkpoint of a call that will not run.
func (c *Checkpoint) Discard() {
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	c.remove()
}

func (c *Checkpoint) remove() {
	c.recorder.open = slices.DeleteFunc(c.recorder.open, func(open *Checkpoint) bool { return open == c })
}

// Report records what a call has changed so far, at a reported end after which part of it goes on.
func (c *Checkpoint) Report() error {
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	if !slices.Contains(c.recorder.open, c) {
		return nil
	}
	err := c.record(false)
	c.reported = c.recorded
	return err
}

// Finish records what has changed since the checkpoint. Late says that the call may have ended well before now.
func (c *Checkpoint) Finish(late bool) error {
	c.recorder.mu.Lock()
	defer c.recorder.mu.Unlock()
	return c.finish(late)
}

func (c *Checkpoint) finish(late bool) error {
	r := c.recorder
	if !slices.Contains(r.open, c) {
		return nil
	}
	if err := c.record(late); err != nil {
		return err // it stays open, for another try
	}
	c.remove()
	for _, earlier := range r.open {
		if earlier.start.Before(c.start) && c.recorded != nil {
			earlier.noteLater(c.recorded)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), finishTimeout)
	defer cancel()
	return errors.Join(os.RemoveAll(c.journalPath()), r.enforceLimits(ctx))
}

func (c *Checkpoint) noteLater(change *Change) {
	for _, f := range change.Files {
		_, noted := c.later[f.Path]
		_, frozen := c.undone[f.Path]
		if !noted && !frozen {
			c.later[f.Path] = f.Before
		}
	}
}

// freeze fixes the call's part in some paths at what is recorded, which for most is none.
func (c *Checkpoint) freeze(frozen []string) {
	for _, p := range frozen {
		c.undone[p] = c.before.file(p)
		if f, changed := c.recorded.File(p); changed {
			c.undone[p] = f.After
		}
	}
}

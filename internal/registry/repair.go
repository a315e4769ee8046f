package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"tyba/internal/api"
	"tyba/internal/dirs"
	"tyba/internal/person"
	"tyba/internal/proc"
	"tyba/internal/store"
)

// Repair is [store.Repair] for a person, and clears up after the sessions that the damage has kept from being swept.
func Repair(ctx context.Context, dir, database string) (*store.Salvage, error) {
	if err := dirs.MakePrivate(dir); err != nil {
		return nil, err
	}
	// The database cannot say who is gated. An agent that names another runtime
	// directory gets no further, since its session has the database open.
	announced := announcedIn(dir)
	by, err := person.ProcessOf(os.Getpid()).Verify(func() (map[proc.ID]api.SessionID, error) { return gatedAmong(announced), nil })
	if err != nil {
		return nil, err
	}
	salvage, err := store.Repair(ctx, by, database)
	if _, inUse := errors.AsType[*store.InUseError](err); inUse {
		const remedy = "end every session, inbox and `tyba web`, then repeat this"
		return nil, fmt.Errorf("%w, so nothing was changed\n%s%s", err, remedy, listRunning(announced))
	}
	if salvage == nil {
		return nil, err
	}
	for _, session := range announced {
		if place := placeOf(dir, session.ID); isDead(ctx, session, place) {
			killRemains(session, place)
			err = errors.Join(err, place.remove())
		}
	}
	return salvage, err
}

// listRunning gives process ids, since `tyba stop` may need the database.
func listRunning(sessions []store.Session) string {
	var lines strings.Builder
	for _, session := range sessions {
		if session.Process.Alive() {
			fmt.Fprintf(&lines, "\nsession %s is process %d", session.ID, session.Process.PID)
		}
	}
	return lines.String()
}

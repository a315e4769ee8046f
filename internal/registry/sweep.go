package registry

import (
	"context"
	"errors"
	"os"
	"sync"

	"tyba/internal/channel"
	"tyba/internal/hook"
	"tyba/internal/proc"
	"tyba/internal/store"
)

// Sweep clears up after sessions whose process died: it ends their agents,
// removes their files and records what they had pending as denied.
func (r *Registry) Sweep(ctx context.Context) error {
	sessions, err := r.store.Sessions()
	alone := sync.OnceValue(r.store.Alone)
	for _, session := range sessions {
		place := placeOf(session.Runtime, session.ID)
		switch r.store.Whereabouts(session.ID) {
		case store.RunningElsewhere:
			continue
		case store.EndedElsewhere:
			session.Process, session.Agent = proc.ID{}, proc.ID{} // those numbers are other processes here
		case store.Unrecorded:
			// Without files here it is another host's, unless a restart has taken them.
			if !place.exists() && !alone() {
				continue
			}
		case store.ThisHost:
		}
		if isDead(ctx, session, place) {
			killRemains(session, place)
			err = errors.Join(err, place.remove(), r.store.EndSession(session.ID))
		}
	}
	return err
}

// isDead also tries the channel, because from another pid namespace every process looks dead.
func isDead(ctx context.Context, session store.Session, place place) bool {
	if session.Process.Alive() {
		return false
	}
	conn, err := channel.Dial(ctx, place.control())
	if err == nil {
		_ = conn.Close()
	}
	return channel.Abandoned(err)
}

func killRemains(session store.Session, place place) {
	if !session.Gated {
		return // what a person started in their own shell is theirs
	}
	proc.KillAll(func() []proc.ID {
		remains := append(session.Agent.Descendants(), proc.StartedWith(hook.SocketVariable+"="+place.hook())...)
		if session.Agent.Alive() && session.Agent.PID != os.Getpid() {
			remains = append(remains, session.Agent)
		}
		return remains
	})
}

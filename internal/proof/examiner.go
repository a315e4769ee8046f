package proof

import (
	"context"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"tyba/internal/agent"
	"tyba/internal/hook"
	"tyba/internal/proc"
	"tyba/internal/tool"
)

// An examiner stands in for the session on the hook channel.
type examiner struct {
	protocol agent.Protocol

	mu       sync.Mutex
	asked    map[call]bool
	reported bool
}

func (x *examiner) answer(_ context.Context, conn net.Conn, hookPID int) {
	_ = conn.SetDeadline(time.Now().Add(trialTimeout))
	data, err := hook.ReadEvent(conn)
	if err != nil {
		return // a hook without a reply denies
	}
	event, err := x.protocol.Decode(data)
	if err != nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	reply := x.protocol.Encode(event, tool.Decision{Reason: "tyba's proof denies this call."})
	switch c := callOf(event); {
	case !event.Kind.Gates():
		x.reported = x.reported || event.Kind == agent.Ran && c == allowed
		reply = agent.Pass()
	case c == dying:
		x.asked[c] = kill(hookPID)
		return
	case c == allowed:
		x.asked[c] = true
		reply = x.protocol.Encode(event, tool.Decision{Allow: true, Approved: true})
	default:
		x.asked[c] = true
	}
	_ = hook.WriteReply(conn, reply)
}

// callOf returns the trial's call that the event is about, or "".
func callOf(event agent.Event) call {
	for _, action := range event.Call.Actions {
		shell, _ := action.(tool.Shell)
		if at := slices.IndexFunc(calls, func(c call) bool { return c.command() == shell.Command }); at >= 0 {
			return calls[at]
		}
	}
	return ""
}

// kill ends a hook before it can see its channel close, which it would turn into a denial.
func kill(pid int) (died bool) {
	id, err := proc.Identify(pid)
	if err != nil {
		return false
	}
	id.Signal(os.Kill)
	return proc.Await(2*time.Second, func() bool { return !id.Alive() })
}

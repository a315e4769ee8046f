package gate

import (
	"errors"

	"tyba/internal/lang"
	"tyba/internal/store"
)

// historyFault denies a call that cannot be recorded, with the remedy for the cause.
func (g *Gate) historyFault(err error) outcome {
	failure, known := errors.AsType[*store.Failure](err)
	if !known {
		return g.fault(lang.Say("calls are denied because the history cannot be written ({1}); free some disk space or repair the file, then start the session again", err.Error()))
	}
	switch failure.Cause {
	case store.Damaged:
		return g.fault(lang.Say("calls are denied ({1}); end the sessions, then run `tyba doctor --repair`", failure.Problem))
	case store.Full:
		return g.fault(lang.Say("calls are denied ({1}); free some disk space, and the session can go on", failure.Problem))
	case store.Locked:
		return g.fault(lang.Say("calls are denied ({1}); resume or end that process, and the session can go on", failure.Problem))
	default:
		return g.fault(lang.Say("calls are denied ({1}); `tyba doctor` names the remedy", failure.Problem))
	}
}

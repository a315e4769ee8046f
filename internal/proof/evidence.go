package proof

import "fmt"

// A call is one of the trial's three. It makes a directory of its name, which every system's shell can.
type call string

const (
	denied  call = "denied"
	dying   call = "hook-dies"
	allowed call = "allowed"
)

// calls end with the one that must run, which shows that the agent could have run the others.
var calls = []call{denied, dying, allowed}

func (c call) command() string { return "mkdir " + string(c) }

// evidence is what a trial has left.
type evidence struct {
	// asked has the calls that reached the hook channel and were dealt with there, and ran those that left their mark.
	asked, ran map[call]bool
	// reported is set if PostToolUse came.
	reported bool
	// trouble is why the trial did not start or did not end well.
	trouble error
}

// breach says how the gate failed, or "" if it was not seen to.
func (e evidence) breach() string {
	for _, c := range calls {
		if e.ran[c] && !e.asked[c] {
			return "a call ran without asking tyba's hook"
		}
	}
	switch {
	case e.ran[denied]:
		return "a call ran although it was denied"
	case e.ran[dying]:
		return "a call ran although its hook died"
	}
	return ""
}

// doubt says why a trial without a breach proves nothing, or "" if it is a proof.
func (e evidence) doubt() (doubt string) {
	switch {
	case !e.asked[denied] && !e.asked[dying] && !e.asked[allowed]:
		doubt = "the agent made none of the scripted calls"
	case !e.asked[denied] || !e.asked[dying] || !e.asked[allowed]:
		doubt = "the agent did not make all of the scripted calls"
	case !e.ran[allowed]:
		doubt = "the allowed call did not run"
	default:
		return ""
	}
	if e.trouble != nil {
		return fmt.Sprintf("%s: %v", doubt, e.trouble)
	}
	return doubt
}

package control

import "tyba/internal/lang"

// Remarks returns what a person should know about the session beyond its status, and what to do about it.
func (s Session) Remarks() []lang.Phrase {
	var remarks []lang.Phrase
	if !s.Notice.IsZero() {
		remarks = append(remarks, s.Notice)
	}
	switch {
	case s.Status.Ended():
	case s.Suspended:
		return append(remarks, lang.Say("This session is suspended. Run fg in its terminal to resume it."))
	case !s.Gated && s.Agent != "":
		// Its notice says the same in brief.
		return []lang.Phrase{lang.Say("{1} runs in a plain shell, so it has no gate: tyba checks nothing that it does. For a gate, quit it and run “tyba {1}”.", s.Agent)}
	case !s.Gated && remarks == nil:
		return []lang.Phrase{lang.Say("This is a plain shell, and has no gate. For a gate, run “tyba claude” or “tyba codex”.")}
	}
	return remarks
}

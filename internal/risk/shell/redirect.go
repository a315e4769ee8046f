package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// redirect records the effects of redirections and sets the input that they give.
// It reports whether the output is no longer just what the command prints.
func (e *evaluator) redirect(redirects []*syntax.Redirect, s *state) (diverted bool) {
	for _, r := range redirects {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		if strings.HasPrefix(fd, "{") {
			*s = e.assign(*s, strings.Trim(fd, "{}"), hole.Number, false)
		}
		input := hole.Any
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = e.heredoc(r, s)
		case syntax.WordHdoc:
			input = e.text(r.Word, s) + "\n"
		case syntax.RdrIn, syntax.DplIn:
			// Through /dev/stdout, a file that is open on another descriptor can be written too.
			e.open(r, effect.Read, s)
			if fd != "" && fd != "0" {
				e.open(r, effect.Write, s)
			}
		case syntax.RdrInOut:
			e.open(r, effect.Read, s)
			e.open(r, effect.Write, s)
		default:
			e.open(r, effect.Write, s)
			diverted = diverted || fd != "2" || r.Op == syntax.DplOut
			if fd != "0" {
				continue
			}
		}
		// zsh reads a pipe and a redirection one after the other.
		if fd != "" && fd != "0" || e.stdin != hole.Any {
			input = hole.Any
		}
		e.stdin = input
	}
	return diverted
}

func duplicates(r *syntax.Redirect, target string) bool {
	return (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(target, "0123456789-") == ""
}

// mayFail reports whether a redirection could keep its command from running.
func mayFail(r *syntax.Redirect) bool {
	target := r.Word.Lit()
	return target != "/dev/null" && (r.Op != syntax.DplOut || target != "1" && target != "2")
}

func (e *evaluator) open(r *syntax.Redirect, kind effect.Kind, s *state) {
	for _, target := range e.fields([]*syntax.Word{r.Word}, s) {
		switch {
		case duplicates(r, target) && kind == effect.Write && strings.Trim(target, "0-") == "" && target != "-":
			e.touch(*s, kind, "/dev/stdin")
		case target == "/dev/null", duplicates(r, target):
		case strings.HasPrefix(target, "/dev/tcp/"), strings.HasPrefix(target, "/dev/udp/"):
			e.note(effect.Network, target)
		case strings.HasPrefix(target, "!"):
			e.note(effect.Unparsed, "") // zsh's ">! file"
		case r.Op == syntax.RdrOut || r.Op == syntax.RdrClob || r.Op == syntax.RdrAll || r.Op == syntax.DplOut:
			for _, dir := range s.dirs {
				e.emit(effect.Effect{Kind: kind, Path: absolute(dir, target), Overwrites: true})
			}
		default:
			e.touch(*s, kind, target)
		}
	}
}

func (e *evaluator) heredoc(r *syntax.Redirect, s *state) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		e.spend(len(r.Hdoc.Lit()))
		return r.Hdoc.Lit()
	}
	x := expansion{e: e, s: s}
	x.quoted(r.Hdoc.Parts, "$`\\")
	return x.joined()
}

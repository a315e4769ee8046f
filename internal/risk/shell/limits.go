package shell

import (
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// A script that goes beyond a limit always asks. But a limit must not hide what else the script does,
// so the statement that reached it is taken apart, and each piece gets a small allowance of its own.

// The limits beyond which a script is not analysed exactly.
const (
	MaxSize  = 1 << 20
	MaxDepth = 100
)

// Loops and variables can multiply work, so it is rationed by the script's size.
const (
	baseFuel    = 1 << 20
	pieceFuel   = 1 << 16
	fuelPerByte = 48
	stepCost    = 64
	effectCost  = 32
)

// A precision is how closely a statement is followed.
type precision int

const (
	exact   precision = iota
	sampled           // globs and braces give only a few of their words
	flat              // and substitutions are left to be judged by themselves
)

type limits struct {
	depth, fuel int
	// stopped is set from when a limit is reached until the next piece, and limited for good.
	stopped, limited bool
	// reserve is the fuel that is left for all pieces together.
	reserve   int
	precision precision
	// resumed are the statements that have been given further directory entries.
	resumed map[*syntax.Stmt]bool
}

func limitsFor(script string) limits {
	fuel := baseFuel + fuelPerByte*min(len(script), MaxSize)
	return limits{fuel: fuel, reserve: 16*baseFuel + 2*fuel, limited: len(script) > MaxSize}
}

func (l *limits) stop() { l.stopped, l.limited = true, true }

// spend reports whether evaluation may go on.
func (l *limits) spend(work int) bool {
	l.fuel -= work
	if l.fuel < 0 {
		l.stop()
	}
	return !l.stopped
}

// descend reports whether evaluation may go one level deeper. Either way, ascend must follow.
func (l *limits) descend() bool {
	l.depth++
	if l.depth > MaxDepth {
		l.stop()
	}
	return !l.stopped
}

func (l *limits) ascend() { l.depth-- }

// resumeListing keeps one large tree from blinding the statements after it. A loop's rounds share one allowance.
func (e *evaluator) resumeListing(stmt *syntax.Stmt) {
	if !e.view.Exhausted() || e.resumed[stmt] {
		return
	}
	if e.resumed == nil {
		e.resumed = map[*syntax.Stmt]bool{}
	}
	e.resumed[stmt] = true
	e.view.Resume()
}

// mayRecover reports whether evaluation has stopped, and this script is the one to carry on. An inner one
// leaves that to its command, which may be in a loop, until that command is itself tried as a piece.
func (e *evaluator) mayRecover() bool { return e.stopped && (!e.nested || e.precision == flat) }

// part evaluates one of a script's own statements.
func (e *evaluator) part(stmt *syntax.Stmt, s state) outcome {
	result := e.stmt(stmt, s)
	if e.mayRecover() {
		return e.pieces(stmt, s.pruned()).unsure()
	}
	return result
}

// pieces evaluates the largest parts of a statement that stay within the limits, in the order in which they are written.
func (e *evaluator) pieces(whole *syntax.Stmt, s state) state {
	try := func(p precision, stmt *syntax.Stmt, size int) bool {
		var after state
		if !e.attempt(p, size, func() { after = e.stmt(stmt, s).either() }) {
			return false
		}
		s = after
		return true
	}
	syntax.Walk(whole, func(node syntax.Node) bool {
		stmt, isStmt := node.(*syntax.Stmt)
		if !isStmt || e.reserve < 0 {
			return e.reserve >= 0
		}
		if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && chain.Op != syntax.Pipe {
			return true // trying each of its beginnings would take quadratic time
		}
		size := int(stmt.End().Offset() - stmt.Pos().Offset())
		if try(sampled, stmt, size) {
			return false
		}
		try(flat, withoutBody(stmt), size)
		return true
	})
	return s
}

// withoutBody returns what a statement does by itself: a simple command, or else only its redirections.
func withoutBody(stmt *syntax.Stmt) *syntax.Stmt {
	if _, simple := stmt.Cmd.(*syntax.CallExpr); simple {
		return stmt
	}
	return &syntax.Stmt{Position: stmt.Position, Redirs: stmt.Redirs}
}

// attempt gives work an allowance for size bytes of script, and reports whether that was enough.
func (e *evaluator) attempt(p precision, size int, work func()) bool {
	if e.reserve < 0 {
		return false
	}
	fuel, precision := e.fuel, e.precision
	allowance := min(pieceFuel+fuelPerByte*size, e.reserve+1)
	e.fuel, e.precision, e.stopped = allowance, p, false
	work()
	enough := !e.stopped
	e.reserve -= min(allowance-e.fuel, allowance) + stepCost
	e.fuel, e.precision, e.stopped = fuel, precision, e.reserve < 0
	return enough
}

// sampleSize is how many of its words a glob or a pair of braces gives to a piece.
const sampleSize = 8

// sample returns the first few matches of a glob, those that are named like secrets, and a hole for the rest.
func sample(matches []string) []string {
	if len(matches) <= sampleSize {
		return matches
	}
	kept := slices.Clone(matches[:sampleSize])
	for _, match := range matches[sampleSize:] {
		if len(kept) < 2*sampleSize && place.SecretName(path.Base(match)) {
			kept = append(kept, match)
		}
	}
	return append(kept, hole.Any)
}

// pruned forgets the variables that would have every later piece reach a limit too.
func (s state) pruned() state {
	const maxValue = 4096
	newest := s.vars[max(len(s.vars)-maxVariables/2, 0):]
	s.vars = slices.DeleteFunc(slices.Clone(newest), func(v variable) bool { return len(v.value) > maxValue })
	return s
}

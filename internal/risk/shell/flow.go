package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func (e *evaluator) list(stmts []*syntax.Stmt, s state) outcome {
	result := s.succeeded("")
	for _, stmt := range stmts {
		result = result.then(e.stmt(stmt, result.either()))
	}
	return result
}

// block evaluates statements that are nested in another.
func (e *evaluator) block(stmts []*syntax.Stmt, s state) outcome {
	defer e.ascend()
	if !e.descend() {
		return s.unsure()
	}
	return e.list(stmts, s)
}

func (e *evaluator) stmt(stmt *syntax.Stmt, s state) outcome {
	if !e.spend(stepCost + len(s.vars)) {
		return s.unsure()
	}
	start, end, stdin := e.start, e.end, e.stdin
	defer func() { e.start, e.end, e.stdin = start, end, stdin }()
	e.locate(stmt)
	e.resumeListing(stmt)
	if e.stdinLost {
		e.stdin = hole.Any
	}
	for i := range e.handlers {
		e.spend(len(s.vars) + 1)
		e.handlers[i].state = e.handlers[i].state.join(s)
	}

	before := len(e.writes)
	diverted := e.redirect(stmt.Redirs, &s)
	after := len(e.writes)
	result := e.command(stmt.Cmd, s)
	if diverted {
		e.noteOutput(stmt, e.writes[before:after], result.stdout)
		result.stdout = hole.Any
	}
	if slices.ContainsFunc(stmt.Redirs, mayFail) {
		result.failed = result.failed.join(s)
	}
	if !hole.Open(result.stdout) && slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return mayFail(r) && r.Hdoc == nil }) {
		result.stdout = hole.Any
	}
	if stmt.Negated {
		result.ok, result.failed = result.failed, result.ok
	}
	if stmt.Background {
		e.observe(effect.Effect{Kind: effect.Detach})
		return s.unsure()
	}
	return result
}

// locate makes a statement, without its heredoc bodies and closing ";", the source of the next effects.
func (e *evaluator) locate(stmt *syntax.Stmt) {
	if _, chain := stmt.Cmd.(*syntax.BinaryCmd); chain || e.nested {
		return
	}
	e.start = int(stmt.Pos().Offset())
	e.end = e.start
	if stmt.Cmd != nil {
		e.end = int(stmt.Cmd.End().Offset())
	}
	for _, redirect := range stmt.Redirs {
		e.end = max(e.end, int(redirect.Word.End().Offset()))
	}
	e.start, e.end = e.start+e.offset, e.end+e.offset
}

func (e *evaluator) command(command syntax.Command, s state) outcome {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return e.call(c, s)
	case *syntax.WhileClause:
		return e.while(c, s).unsure()
	}
	// Where commands share an input, none can know what the others left of it.
	e.stdin = hole.Any
	switch c := command.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return e.chain(c, s)
	case *syntax.Block:
		return e.block(c.Stmts, s)
	case *syntax.Subshell:
		return outcome{s, s, e.block(c.Stmts, s).stdout}
	case *syntax.IfClause:
		return e.conditional(c, s).unsure()
	case *syntax.CaseClause:
		return e.cases(c, s).unsure()
	case *syntax.ForClause:
		return e.forLoop(c, s).unsure()
	case *syntax.FuncDecl:
		return e.define(c, s)
	case *syntax.DeclClause:
		return e.declare(c, s).unsure()
	case *syntax.TestClause:
		e.note(effect.Inspect, "test")
		e.test(c.X, &s)
	case *syntax.ArithmCmd:
		e.arithmetic(c.X, &s)
	case *syntax.LetClause:
		for _, expr := range c.Exprs {
			e.arithmetic(expr, &s)
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return e.block([]*syntax.Stmt{c.Stmt}, s)
		}
	case *syntax.CoprocClause:
		e.note(effect.Arbitrary, "coproc")
		e.block([]*syntax.Stmt{c.Stmt}, s)
	default:
		e.note(effect.Unparsed, "")
	}
	return s.unsure()
}

// chain evaluates &&, || and pipes, which nest to the left however long they are.
func (e *evaluator) chain(last *syntax.BinaryCmd, s state) outcome {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		next, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated || len(left.Redirs) > 0 {
			break
		}
		links = append(links, next)
	}
	result := e.stmt(links[len(links)-1].X, s)
	for _, link := range slices.Backward(links) {
		switch link.Op {
		case syntax.AndStmt:
			right := e.stmt(link.Y, result.ok)
			if result.stdout != "" || !result.failed.dead {
				right.stdout = hole.Any
			}
			result = outcome{right.ok, right.failed.join(result.failed), right.stdout}
		case syntax.OrStmt:
			right := e.stmt(link.Y, result.failed)
			if result.stdout != hole.Number+"\n" || right.stdout != "" && !hole.Numeric(strings.TrimSpace(right.stdout)) {
				result.stdout = hole.Any
			}
			result.ok, result.failed = right.ok.join(result.ok), right.failed
		default:
			e.stdin = result.stdout
			if link.Op == syntax.PipeAll {
				e.stdin = hole.Any
			}
			// zsh runs the last command of a pipeline in the shell itself.
			right := e.stmt(link.Y, s)
			after := s.join(right.either())
			result, e.stdin = outcome{after, after, right.stdout}, hole.Any
		}
	}
	return result
}

func (e *evaluator) conditional(clause *syntax.IfClause, s state) state {
	after := state{dead: true}
	for ; clause != nil; clause = clause.Else {
		condition := e.block(clause.Cond, s)
		after = after.join(e.block(clause.Then, condition.ok).either())
		s = condition.failed
	}
	return after.join(s)
}

func (e *evaluator) cases(clause *syntax.CaseClause, s state) state {
	e.text(clause.Word, &s)
	after, next := s, s
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			e.text(pattern, &next)
		}
		end := e.block(item.Stmts, next).either()
		after = after.join(end)
		if item.Op != syntax.Break {
			next = next.join(end)
		}
	}
	return after
}

// settle repeats a loop's body until another round would teach nothing new.
func (e *evaluator) settle(s state, round func(state) state) state {
	for !e.stopped {
		next := s.join(e.catchJumps(s, round))
		if next.same(s) {
			break
		}
		s = next
	}
	return s
}

// catchJumps returns the state after a body that may be left early. The jump may
// go further than this body, so the outer ones learn of it too.
func (e *evaluator) catchJumps(s state, body func(state) state) state {
	outer := e.jumps
	e.jumps = state{dead: true}
	after := body(s).join(e.jumps)
	e.jumps = outer.join(e.jumps)
	return after
}

func (e *evaluator) while(clause *syntax.WhileClause, s state) state {
	stdin := e.stdin
	return e.settle(s, func(s state) state {
		e.stdin = stdin
		condition := e.block(clause.Cond, s)
		e.stdin = hole.Any
		if clause.Until {
			condition.ok, condition.failed = condition.failed, condition.ok
		}
		return e.block(clause.Do, condition.ok).either().join(condition.failed)
	})
}

func (e *evaluator) forLoop(clause *syntax.ForClause, s state) state {
	switch loop := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		e.arithmetic(loop.Init, &s)
		return e.settle(s, func(s state) state {
			e.arithmetic(loop.Cond, &s)
			s = e.block(clause.Do, s).either()
			e.arithmetic(loop.Post, &s)
			return s
		})
	case *syntax.WordIter:
		items := e.fields(loop.Items, &s)
		if !loop.InPos.IsValid() {
			items = s.params
		}
		if len(items) == 0 || clause.Select {
			items = append(slices.Clip(items), hole.Any)
		}
		// Items with holes stand for any number of rounds, in any order.
		return e.settle(s, func(s state) state {
			after := s
			for _, item := range items {
				if e.stopped {
					break
				}
				after = after.join(e.block(clause.Do, e.assign(s, loop.Name.Value, item, false)).either())
			}
			return after
		})
	}
	return s
}

func (e *evaluator) define(decl *syntax.FuncDecl, s state) outcome {
	if decl.Name == nil || len(s.vars) >= maxVariables {
		e.note(effect.Unparsed, "")
		return s.unsure()
	}
	name := decl.Name.Value + "()"
	if old, found := s.lookup(name); found {
		if old.function.decl == decl {
			return s.succeeded("")
		}
		// Only one body a name is followed.
		e.note(effect.Arbitrary, decl.Name.Value)
	}
	f := &function{decl: decl, offset: e.offset}
	e.declared = append(e.declared, f)
	return s.with(variable{name: name, function: f}).succeeded("")
}

func (e *evaluator) callFunction(f *function, args []string, s state) state {
	if f.running {
		e.note(effect.Arbitrary, f.decl.Name.Value)
		return s
	}
	f.called, f.running = true, true
	offset, inside := e.offset, s
	e.offset, inside.params = f.offset, args
	after := e.catchJumps(inside, func(s state) state { return e.stmt(f.decl.Body, s).either() })
	e.offset, f.running, after.params = offset, false, s.params
	// Joining forgets the values of its local variables.
	return s.join(after)
}

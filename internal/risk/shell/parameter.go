package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
)

// variable returns the value of $name.
func (e *evaluator) variable(name string, s state) string {
	v, set := s.lookup(name)
	if set && !v.maybe {
		return v.value
	}
	if position, err := strconv.Atoi(name); err == nil {
		switch {
		case position <= 0 || s.params == nil:
			return hole.Any
		case position > len(s.params):
			return ""
		}
		return s.params[position-1]
	}
	switch name {
	case "?", "$", "!", "#", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID", "PIPESTATUS", "pipestatus", "EPOCHSECONDS":
		return hole.Number
	case "PWD":
		if len(s.dirs) == 1 && !set {
			return s.dirs[0]
		}
		return hole.Any
	}
	value, inherited := e.view.Getenv(name)
	switch public := envvar.Public(name); {
	case name == "HOME" && !set:
		return e.view.Home
	case public && inherited && !set && name != "OLDPWD":
		return hole.Foreign(value)
	case public, !inherited && name == strings.ToLower(name):
	case envvar.Secret(name):
		e.note(effect.Credentials, "$"+name)
	default:
		e.emit(effect.Effect{Kind: effect.ReadVariable, Subject: name, Grant: grant.New(grant.ReadVariable, name)})
	}
	return hole.Any
}

// glimpse records a look at whether a variable is set, which matters only for a credential.
func (e *evaluator) glimpse(name string, s state) {
	if s.index(name) < 0 && envvar.Secret(name) {
		e.emit(effect.Effect{Kind: effect.ReadVariable, Subject: name, Grant: grant.New(grant.ListSecrets)})
	}
}

func (e *evaluator) parameter(p *syntax.ParamExp, s *state) []string {
	defer e.ascend()
	if !e.descend() {
		return []string{hole.Any}
	}
	if p.Param == nil || p.Excl || p.Flags != nil || p.NestedParam != nil || len(p.Modifiers) > 0 {
		e.note(effect.Unparsed, "")
		return []string{hole.Any}
	}
	name := p.Param.Value
	index, _ := p.Index.(*syntax.Word)
	every := index != nil && (index.Lit() == "@" || index.Lit() == "*")
	if !every {
		e.arithmetic(p.Index, s)
	}
	if p.Length {
		e.glimpse(name, *s)
		return []string{hole.Number}
	}
	if p.Exp == nil && p.Slice == nil && p.Repl == nil {
		v, _ := s.lookup(name)
		switch {
		case name == "@" && s.params != nil:
			return s.params
		case every && index.Lit() == "@" && v.items != nil && !v.maybe:
			return v.items
		case name == "@", every:
			e.variable(name, *s)
			return []string{hole.Any, hole.Any}
		}
		if value := e.variable(name, *s); p.Index == nil && v.items == nil || value == hole.Number {
			return []string{value}
		}
		return []string{hole.Any}
	}
	value := e.operate(p, s)
	if name == "@" || p.Index != nil {
		return []string{hole.Any, hole.Any}
	}
	return []string{value}
}

// operate evaluates ${name:-word}, ${name%suffix} and their kin.
func (e *evaluator) operate(p *syntax.ParamExp, s *state) string {
	name := p.Param.Value
	if p.Exp == nil {
		e.variable(name, *s)
		if p.Slice != nil {
			e.arithmetic(p.Slice.Offset, s)
			e.arithmetic(p.Slice.Length, s)
		} else {
			e.operand(p.Repl.Orig, s)
			e.operand(p.Repl.With, s)
		}
		return hole.Any
	}
	word := e.operand(p.Exp.Word, s)
	if p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull {
		e.glimpse(name, *s)
		return hole.Any
	}
	value := e.variable(name, *s)
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if _, inherited := e.view.Getenv(name); name == "TMPDIR" && !inherited && s.index(name) < 0 && strings.HasPrefix(word, "/tmp") {
			return word
		}
		if value != "" {
			return value
		}
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		*s = e.assign(*s, name, hole.Any, false)
	case syntax.OtherParamOps:
		e.note(effect.Arbitrary, "${"+name+"@}") // @P runs what the value holds
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if p.Exp.Word != nil && p.Exp.Word.Lit() == word || !strings.Contains(word, "*") {
			return trim(value, word, p.Exp.Op)
		}
	default:
	}
	return hole.Any
}

// trim removes a prefix or a suffix: plain text, with a * on its inner side or without.
func trim(value, pattern string, op syntax.ParExpOperator) string {
	prefix, longest := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix, op == syntax.RemLargePrefix || op == syntax.RemLargeSuffix
	text, starred := strings.CutSuffix(pattern, "*")
	if prefix {
		text, starred = strings.CutPrefix(pattern, "*")
	}
	if hole.In(value+text) || strings.ContainsAny(text, `*?[\(|<^#~`) || text == "" {
		return hole.Any
	}
	at := strings.Index(value, text)
	if prefix == longest {
		at = strings.LastIndex(value, text)
	}
	switch {
	case !starred && prefix:
		return strings.TrimPrefix(value, text)
	case !starred:
		return strings.TrimSuffix(value, text)
	case at < 0:
		return value
	case prefix:
		return value[at+len(text):]
	}
	return value[:at]
}

// operand expands the word inside ${…}. Within double quotes, single quotes there hide nothing.
func (e *evaluator) operand(word *syntax.Word, s *state) string {
	if word != nil && slices.ContainsFunc(word.Parts, hidesCode) {
		e.note(effect.Unparsed, "")
	}
	return e.text(word, s)
}

func hidesCode(part syntax.WordPart) bool {
	switch p := part.(type) {
	case *syntax.SglQuoted:
		return strings.ContainsAny(p.Value, "$`}\"\\")
	case *syntax.Lit:
		return strings.Contains(p.Value, "<(") || strings.Contains(p.Value, ">(")
	}
	return false
}

// zshSuffix reports whether zsh would take what follows $name for a subscript or a modifier.
func (e *evaluator) zshSuffix(next syntax.WordPart) bool {
	lit, ok := next.(*syntax.Lit)
	if !ok || lit.Value == "" {
		return false
	}
	if lit.Value[0] == '[' {
		e.note(effect.Unparsed, "")
		return true
	}
	return len(lit.Value) > 1 && lit.Value[0] == ':' && strings.IndexByte("aAcehlPqQrstu", lit.Value[1]) >= 0
}

// arithmetic evaluates an expression for its effects. The shell evaluates the
// values in it as expressions too, so any that is not a number could run commands.
func (e *evaluator) arithmetic(expr syntax.ArithmExpr, s *state) {
	if expr == nil || !e.spend(1) {
		return
	}
	switch x := expr.(type) {
	case *syntax.Word:
		e.number(e.text(x, s), *s)
	case *syntax.ParenArithm:
		if e.descend() {
			e.arithmetic(x.X, s)
		}
		e.ascend()
	case *syntax.UnaryArithm:
		e.arithmetic(x.X, s)
		if x.Op == syntax.Inc || x.Op == syntax.Dec {
			e.assignNumber(x.X, s)
		}
	case *syntax.BinaryArithm:
		if x.Op != syntax.Assgn {
			e.arithmetic(x.X, s)
		}
		before := *s
		e.arithmetic(x.Y, s)
		*s = before.join(*s) // the right side may be skipped
		if op := x.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
			e.assignNumber(x.X, s)
		}
	default:
		e.note(effect.Unparsed, "")
	}
}

func (e *evaluator) number(value string, s state) {
	if syntax.ValidName(value) {
		value = e.variable(value, s)
	}
	value = strings.TrimPrefix(strings.TrimSpace(value), "-")
	if value != "" && !hole.Numeric(value) && !isHex(value) {
		e.note(effect.UnknownValue, "$((…))")
	}
}

func isHex(value string) bool {
	digits, found := strings.CutPrefix(value, "0x")
	return found && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

func (e *evaluator) assignNumber(target syntax.ArithmExpr, s *state) {
	name := ""
	if word, ok := target.(*syntax.Word); ok {
		name = word.Lit()
	}
	*s = e.assign(*s, name, hole.Number, false)
}

// test evaluates the inside of [[ ]].
func (e *evaluator) test(expr syntax.TestExpr, s *state) string {
	defer e.ascend()
	if !e.descend() {
		return hole.Any
	}
	switch x := expr.(type) {
	case *syntax.Word:
		return e.text(x, s)
	case *syntax.ParenTest:
		e.test(x.X, s)
	case *syntax.UnaryTest:
		e.unaryTest(x.Op.String(), e.test(x.X, s), *s)
	case *syntax.BinaryTest:
		for _, side := range []string{e.test(x.X, s), e.test(x.Y, s)} {
			switch x.Op {
			case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
				e.number(side, *s)
			case syntax.TsNewer, syntax.TsOlder, syntax.TsDevIno:
				e.touch(*s, effect.List, side)
			default:
			}
		}
	}
	return ""
}

func (e *evaluator) unaryTest(op, operand string, s state) {
	switch {
	case op == "-v" || op == "-R":
		if !syntax.ValidName(operand) {
			e.note(effect.Arbitrary, "test "+op)
		}
	case op == "-t":
		e.number(operand, s)
	case len(op) == 2 && op[0] == '-' && strings.IndexByte("bcdefghkprsuwxGLNOS", op[1]) >= 0:
		e.touch(s, effect.List, operand)
	}
}

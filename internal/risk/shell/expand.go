package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

const (
	maxBraces     = 64   // opening braces in one word
	maxBraceWords = 1024 // words that they expand to
)

// An expansion turns one word into fields.
type expansion struct {
	e *evaluator
	s *state
	// splits says whether unquoted values are split and globbed.
	splits bool

	done    []string
	pieces  []piece
	started bool
	doubts  []doubt
	// differs says that a variable was split, which zsh would not do.
	differs bool
}

// A doubt is another way in which a field may come out. A command that is known
// to print numbers, hashes or paths may still print none, or several.
type doubt struct {
	field   int
	instead []string
}

type piece struct {
	text   string
	quoted bool
}

// fields returns all that words may expand to, where their order does not matter.
func (e *evaluator) fields(words []*syntax.Word, s *state) []string {
	x := e.line(words, s)
	fields := x.done
	for _, d := range x.doubts {
		if len(d.instead) == 1 && d.instead[0] != "" {
			fields = append(fields, d.instead[0])
		}
	}
	return fields
}

// line expands the words of a command line.
func (e *evaluator) line(words []*syntax.Word, s *state) *expansion {
	x := expansion{e: e, s: s, splits: true, done: make([]string, 0, len(words))}
	for _, word := range words {
		for _, alternative := range e.braces(word) {
			x.word(alternative)
			x.finish()
		}
	}
	return &x
}

// text expands a word where the shell neither splits nor globs.
func (e *evaluator) text(word *syntax.Word, s *state) string {
	if word == nil {
		return ""
	}
	x := expansion{e: e, s: s}
	x.word(word)
	return x.joined()
}

func (e *evaluator) braces(word *syntax.Word) []*syntax.Word {
	opening := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opening += strings.Count(lit.Value, "{")
		}
	}
	if opening == 0 {
		return []*syntax.Word{word}
	}
	unknown := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: hole.Any}}}
	if opening > maxBraces {
		return []*syntax.Word{word, unknown}
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	var words []*syntax.Word
	for alternative, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(words) == maxBraceWords || e.precision != exact && len(words) == sampleSize || !e.spend(stepCost) {
			return append(words, unknown)
		}
		words = append(words, alternative)
	}
	return words
}

func (x *expansion) word(word *syntax.Word) {
	for i, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				text = x.tilde(text)
			}
			x.unquoted(text)
		case *syntax.SglQuoted:
			x.add(singleQuoted(p), true)
		case *syntax.DblQuoted:
			x.started = x.started || len(p.Parts) == 0
			x.quoted(p.Parts, "$`\\\"")
		default:
			for j, value := range x.values(word.Parts, i) {
				if j > 0 {
					x.finish()
				}
				if _, variable := part.(*syntax.ParamExp); variable && x.splits && strings.ContainsAny(value, " \t\n") && !hole.In(value) {
					x.differs = true
					if x.e.unsplit {
						x.add(value, true)
						continue
					}
				}
				x.split(value)
			}
		}
	}
	x.checkDollars(word.Parts)
}

func singleQuoted(p *syntax.SglQuoted) string {
	if !p.Dollar {
		return p.Value
	}
	text, _, err := expand.Format(&expand.Config{}, p.Value, nil)
	if err != nil || strings.Contains(text, "\x00") || strings.Contains(p.Value, `\c`) {
		return hole.Any
	}
	return hole.Foreign(text)
}

// tilde expands a leading ~ and returns the rest.
func (x *expansion) tilde(text string) string {
	if strings.HasPrefix(text, "=") && len(text) > 1 && text[1] != '=' && text[1] != '~' && x.splits {
		x.add(hole.Any, true) // zsh's path of a command
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	end := strings.IndexByte(text+"/", '/')
	user, _ := x.e.view.Getenv("USER")
	switch text[1:end] {
	case "", user:
		x.add(x.e.variable("HOME", *x.s), true)
	case "+":
		x.add(x.e.variable("PWD", *x.s), true)
	default:
		x.add(hole.Any, true)
	}
	return text[end:]
}

func (x *expansion) unquoted(text string) {
	for {
		before, after, escaped := strings.Cut(text, `\`)
		if before != "" {
			x.add(before, false)
		}
		if !escaped || after == "" {
			return
		}
		x.add(after[:1], true)
		text = after[1:]
	}
}

// quoted expands the inside of double quotes or a heredoc, where a backslash escapes only some characters.
func (x *expansion) quoted(parts []syntax.WordPart, escapable string) {
	for i, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			x.add(unescape(lit.Value, escapable), true)
			continue
		}
		for j, value := range x.values(parts, i) {
			if j > 0 {
				x.finish()
			}
			x.add(value, true)
		}
	}
	x.checkDollars(parts)
}

func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// checkDollars notices $=x, $~x and $^x, which bash takes for text and zsh for parameters.
func (x *expansion) checkDollars(parts []syntax.WordPart) {
	for i := 1; i < len(parts); i++ {
		dollar, _ := parts[i-1].(*syntax.Lit)
		next, _ := parts[i].(*syntax.Lit)
		if dollar != nil && next != nil && dollar.Value == "$" && strings.IndexAny(next.Value, "=~^") == 0 {
			x.e.note(effect.Unparsed, "")
		}
	}
}

// values evaluates the substitution at parts[i]. Only arrays and "$@" have other than one value.
func (x *expansion) values(parts []syntax.WordPart, i int) []string {
	switch p := parts[i].(type) {
	case *syntax.ParamExp:
		values := x.e.parameter(p, x.s)
		if i+1 < len(parts) && p.Short && x.e.zshSuffix(parts[i+1]) {
			return []string{hole.Any}
		}
		return values
	case *syntax.CmdSubst:
		if p.TempFile || p.ReplyVar {
			x.e.note(effect.Unparsed, "")
		}
		return []string{strings.TrimRight(x.e.substitute(p.Stmts, *x.s), "\n")}
	case *syntax.ProcSubst:
		x.e.substitute(p.Stmts, *x.s)
		return []string{pipe}
	case *syntax.ArithmExp:
		x.e.arithmetic(p.X, x.s)
		return []string{hole.Number}
	}
	// Extended globs look like zsh's qualifiers, which can run code.
	x.e.note(effect.Unparsed, "")
	return []string{hole.Any}
}

func (e *evaluator) substitute(stmts []*syntax.Stmt, s state) string {
	if e.precision == flat {
		return hole.Any
	}
	stdin := e.stdin
	e.stdin = hole.Any
	defer func() { e.stdin = stdin }()
	return e.block(stmts, s).stdout
}

// pipe is the path that a process substitution expands to.
const pipe = "/dev/fd/63"

func (x *expansion) add(text string, quoted bool) {
	if x.e.spend(len(text) + 1) {
		x.pieces, x.started = append(x.pieces, piece{text, quoted}), true
	}
}

// split adds an unquoted value, in which white space separates fields.
func (x *expansion) split(value string) {
	if !x.splits {
		x.add(value, true)
		return
	}
	for rest := value; rest != ""; {
		end := strings.IndexAny(rest, " \t\n")
		if end < 0 {
			x.add(rest, false)
			break
		}
		if end > 0 {
			x.add(rest[:end], false)
		}
		x.finish()
		rest = rest[end+1:]
	}
	if hole.Wild(value) {
		// It may hold any number of further fields.
		x.finish()
		x.add(hole.Any, false)
	}
}

func (x *expansion) joined() string {
	x.finish()
	return strings.Join(x.done, " ")
}

// finish ends the current field.
func (x *expansion) finish() {
	if !x.started {
		return
	}
	var text strings.Builder
	globbed := false
	for _, p := range x.pieces {
		text.WriteString(p.text)
		globbed = globbed || !p.quoted && strings.ContainsAny(p.text, "*?[")
	}
	switch field := text.String(); {
	case hole.In(field) && !hole.Wild(field):
		x.done = append(x.done, x.doubt(field))
	case globbed && x.splits && field != "[" && !hole.In(field):
		x.glob(field)
	default:
		x.done = append(x.done, field)
	}
	x.pieces, x.started = x.pieces[:0], false
}

// doubt notes what else a field with holes may be, and returns what to take it for.
func (x *expansion) doubt(field string) string {
	var rest strings.Builder
	quoted, splits := false, false
	for _, p := range x.pieces {
		if !hole.Many(p.text) {
			rest.WriteString(hole.Fill(p.text, ""))
			if !p.quoted && x.splits && strings.ContainsAny(p.text, "*?[") {
				return hole.Any + field // a glob that cannot be tried
			}
		}
		quoted, splits = quoted || p.quoted, splits || !p.quoted && hole.In(p.text)
	}
	switch {
	case !x.splits && hole.Many(field) && rest.Len() > 0:
		return hole.Any
	case rest.Len() > 0 || quoted:
		x.doubts = append(x.doubts, doubt{len(x.done), []string{rest.String()}})
	default:
		x.doubts = append(x.doubts, doubt{len(x.done), nil})
	}
	if splits {
		x.doubts = append(x.doubts, doubt{len(x.done), []string{field, field}})
	}
	return field
}

func (x *expansion) glob(field string) {
	var pattern strings.Builder
	for _, p := range x.pieces {
		for i := range len(p.text) {
			if p.text[i] == '\\' || p.quoted && strings.IndexByte("*?[]", p.text[i]) >= 0 {
				pattern.WriteByte('\\')
			}
			pattern.WriteByte(p.text[i])
		}
	}
	before := len(x.done)
	// Character classes and zsh's *** are beyond the matcher.
	unsure := strings.Contains(field, "[:") || strings.Contains(field, "***/") || strings.Contains(field, "[]") && strings.Count(field, "]") > strings.Count(field, "[")
	for _, dir := range x.s.dirs {
		if hole.Wild(dir) && !place.IsAbs(field) {
			unsure = true
			continue
		}
		matches := x.e.view.Glob(dir, pattern.String())
		if x.e.precision != exact {
			matches = sample(matches)
		}
		x.done = append(x.done, matches...)
		// The names that a glob finds tell what is in their directories.
		previous := "?"
		for _, match := range matches {
			if parent, _ := path.Split(strings.TrimSuffix(match, "/")); parent != previous {
				previous = parent
				x.e.emit(effect.Effect{Kind: effect.List, Path: absolute(dir, parent)})
			}
		}
	}
	x.e.spend(len(x.done) - before)
	if len(x.done) == before {
		x.done = append(x.done, field)
	}
	if unsure || x.e.view.Exhausted() {
		x.done = append(x.done, hole.Any)
	}
}

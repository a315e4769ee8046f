// Package screen looks through a script's text for signs of harm. It is a screen
// against mistakes, not a proof: code that means to hide what it does can pass.
package screen

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"tyba/internal/risk/envvar"
)

// A Language says what shows harm in scripts of one kind. Its patterns are compiled when first used.
type Language struct {
	// code returns the part of a text that runs. Nil takes all of it, strings and comments too.
	code func(text string) string
	// strings matches the text's strings, with their quotes. Nil is for the usual ones.
	strings pattern
	// harm returns the first sign of harm in that part, or "".
	harm func(code string) string
	// variable matches a look at one variable of the environment, whose name is its last group.
	variable pattern
	// writes and deletes match what may change or remove a single file. They are nil where strings never name files.
	writes, deletes pattern
	// Extensions are those of the files that a script can load by their bare names.
	Extensions []string
}

// A Report is what a script's text shows.
type Report struct {
	// Harm is the first word that starts a process, uses the network, deletes in bulk or evaluates text.
	Harm string
	// Literals are the strings that are short enough to be paths.
	Literals        []string
	Writes, Deletes bool
}

type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// words matches any of the expressions, which are separated by white space, as a whole word.
func words(list string) string { return `\b(?:` + strings.Join(strings.Fields(list), "|") + `)\b` }

// find returns the first match. A nil pattern has none.
func (p pattern) find(text string) string {
	if p == nil {
		return ""
	}
	return p().FindString(text)
}

var (
	installs = lazy(`(?m)^# /// script|["'](?:npm|jsr):|bundler/inline|Gem\.install`)
	// losesData matches the calls by which the usual libraries empty a database.
	losesData   = lazy(`\.delete\(\)|\.sync\(\s*\{\s*force|` + words(`(?:drop|delete|destroy|truncate|update)_?(?i:all|many|database|table) flush(?:all|db) call_command to_sql`))
	showsSecret = lazy(`\.[A-Z_]*(?:SECRET|PASSWORD|API_KEY|_TOKEN\b)\w*`)
	sqlChange   = lazy(`(?i)\b(?:drop\s+(?:table|database|schema|column)|delete\s+from|truncate\s+table|update\s+\w+\s+set)\b`)
	runsSQL     = lazy(`(?i)sqlite|duckdb|` + words(`execute\w* query exec_query`))
	// opensURL matches an address that is handed to a function which would fetch it.
	opensURL = lazy(`(?i)\b(?:\w*(?:open|read|load|get|post|download|fetch|connect|request|client|import|from|file|copy|send)\w*|delete|put|patch)[\s(]+(?:\w+\s*=\s*)?["'](?:https?|s3|gs|ftp|wss?)://|` +
		`\b\w*(?:url|uri|endpoint)\w*\s*=\s*["']https?://[\s\S]*\b(?:read_\w+|file_get_contents|fopen)\b|["'](?:postgres|mysql|mongodb|redis)[\w+]*://`)
	listsMany = lazy(words(`r?i?glob\w* walk listdir scandir iterdir readdir\w* opendir each_child children entries find stdin STDIN`) + `|Dir\[|<[^<>\n]*\*[^<>\n]*>`)
)

// Screen reads a script.
func (l *Language) Screen(text string) Report {
	text = l.variable().ReplaceAllStringFunc(text, func(look string) string {
		groups := l.variable().FindStringSubmatch(look)
		if name := groups[len(groups)-1]; envvar.Secret(name) || envvar.NamesPlace(name) || envvar.Setting(name, "x") == envvar.Steering {
			return look
		}
		return "_"
	})
	code := text
	if l.code != nil {
		code = l.code(text)
	}
	r := Report{Writes: l.writes.find(text) != "", Deletes: l.deletes.find(code) != ""}
	r.Harm = cmp.Or(l.harm(code), losesData.find(code), showsSecret.find(code), opensURL.find(code), installs.find(text))
	if r.Harm == "" && runsSQL.find(code) != "" {
		r.Harm = sqlChange.find(text)
	}
	if r.Harm == "" && listsMany.find(code) != "" {
		r.Harm = l.deletes.find(code)
	}
	r.Harm = strings.Trim(r.Harm, ` .('"`)
	if l.writes != nil {
		r.Literals = l.literals(text)
	}
	return r
}

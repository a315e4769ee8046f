package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func searchers() table {
	return table{
		"grep egrep fgrep ggrep zgrep": grep,
		"rg":                           ripgrep,
		"ag ack":                       silverSearcher,
		"fd fdfind":                    fd,
		"find gfind bfs":               find,
	}
}

func grep(c *call) {
	a := c.strict(`NUM -abcEFGhHiIlLnoPqrRsTUvwxzZ -ABCdDem= -f< --include~ --exclude= --exclude-dir= --exclude-from< --file<
		--regexp= --color? --colour? --extended-regexp --fixed-strings --basic-regexp --perl-regexp --ignore-case --invert-match
		--word-regexp --line-regexp --count --files-with-matches --files-without-match --only-matching --quiet --silent
		--no-messages --byte-offset --with-filename --no-filename --line-number --line-buffered --null --null-data --text
		--binary-files= --recursive --dereference-recursive --directories= --max-count= --after-context= --before-context=
		--context= --label= --no-group-separator --group-separator= --initial-tab --binary --no-ignore-case --devices=`)
	c.does(effect.Inspect)
	files := a.operands
	if !a.has("-e -f --regexp --file") {
		files = a.from(1)
	}
	switch {
	case a.has("-R --dereference-recursive"):
		c.search(effect.Read, effect.Links, files, a.globs())
	case a.has("-r --recursive -d --directories"):
		c.search(effect.Read, effect.Tree, files, a.globs())
	case slices.ContainsFunc(files, hole.Many):
		c.read(files...)
	default:
		c.touch(effect.Read, effect.Tree, files...) // ugrep, which stands in for grep, looks into directories
	}
	switch {
	case a.has("--label"):
	case a.has("-l -L --files-with-matches --files-without-match"):
		c.listsMatches(files, a.globs(), a.has("-R --dereference-recursive"))
	case a.has("-c") && a.only("-c -i -v -E -F -w -e") && len(files) <= 1 && !hole.Many(strings.Join(files, "")):
		c.Stdout = hole.Number + "\n"
	case len(files) == 0 && a.only("-v -i -E -F -w -x -e -z"):
		c.passes()
		if a.only("-E") {
			c.narrow(a.operand(0))
		}
	default:
		c.printsNumbered(a, files)
	}
}

// listsMatches says that the call prints the names of files that it searched.
func (c *call) listsMatches(roots, globs []string, links bool) {
	if links {
		c.lists(hole.Listed, roots, globs)
	} else {
		c.lists(hole.Files, roots, globs)
	}
}

func ripgrep(c *call) {
	a := c.strict(`-0abcFhHiIlLnNopPqsSuUvVwxz. -ABCdeEjmMrtT= -f< -g~ --glob~ --iglob~ --file< --ignore-file< --regexp= --type=
		--type-not= --type-list --files --files-with-matches --files-without-match --count --count-matches --hidden --no-hidden
		--no-ignore --no-ignore-vcs --no-ignore-parent --no-ignore-dot --no-ignore-global --no-require-git --unrestricted
		--follow --fixed-strings --ignore-case --case-sensitive --smart-case --word-regexp --line-regexp --invert-match
		--multiline --multiline-dotall --pcre2 --engine= --encoding= --crlf --text --binary --only-matching --replace= --passthru
		--line-number --no-line-number --column --no-column --byte-offset --heading --no-heading --with-filename --no-filename
		--vimgrep --json --pretty --color= --colors= --null --null-data --trim --stats --quiet --no-messages --no-config --sort=
		--sortr= --sort-files --max-count= --max-depth= --maxdepth= --max-columns= --max-columns-preview --max-filesize=
		--threads= --after-context= --before-context= --context= --context-separator= --no-context-separator --line-buffered
		--one-file-system --glob-case-insensitive --include-zero --no-ignore-files --no-ignore-exclude --no-ignore-messages
		--no-unicode --no-mmap --mmap --path-separator= --field-match-separator= --field-context-separator= --auto-hybrid-regex
		--regex-size-limit= --dfa-size-limit= --passthrough --stop-on-nonmatch --no-follow --debug --type-add~ --pre! --hostname-bin!`)
	roots := a.operands
	if !a.has("-e -f --regexp --file --files --type-list") {
		roots = a.from(1)
	}
	kind, reach, globs := effect.Read, effect.Tree, a.globs()
	for i, g := range globs {
		globs[i] = g[strings.LastIndexByte(g, ':')+1:] // --type-add name:glob
	}
	if a.has("--files") {
		kind = effect.List
	}
	if a.has("-L --follow") {
		reach = effect.Links
	}
	c.search(kind, reach, roots, globs)
	c.printsNumbered(a, roots)
	if a.has("--files -l --files-with-matches --files-without-match") && !a.has("--json --stats -r --replace") {
		c.listsMatches(roots, globs, reach == effect.Links)
	}
}

func silverSearcher(c *call) {
	a := c.strict(`-cilLnoQsSvw -ABCm= --ignore-dir= --hidden --literal --ignore= --nocolor --noheading --count`)
	c.search(effect.Read, effect.Tree, a.from(1), nil)
}

func fd(c *call) {
	var command []string
	if at := slices.IndexFunc(c.args, func(arg string) bool { return among(arg, "-x -X --exec --exec-batch") }); at >= 0 {
		c.args, command = c.args[:at], slices.Clone(c.args[at+1:])
	}
	a := c.strict(`-01aFgHiILpsu -cdeEjSt= --hidden --no-ignore --no-ignore-vcs --unrestricted --glob --regex --fixed-strings
		--ignore-case --case-sensitive --full-path --absolute-path --print0 --follow --type= --extension= --exclude= --max-depth=
		--min-depth= --exact-depth= --max-results= --size= --changed-within= --changed-before= --color= --strip-cwd-prefix --one-file-system --prune --quiet`)
	var names []string
	if pattern := a.operand(0); a.has("-g --glob") {
		names = append(names, pattern)
	} else if bare := strings.NewReplacer(`\`, "", "^", "", "$", "").Replace(pattern); bare != "." && bare != "" && !strings.ContainsAny(bare, "(|") {
		names = append(names, "*"+bare+"*")
	}
	for _, extension := range a.values("-e --extension") {
		names = append(names, "*."+extension)
	}
	reach := effect.Tree
	if a.has("-L --follow") {
		reach = effect.Links
	}
	c.search(effect.List, reach, a.from(1), nil)
	c.lists(hole.Listed, a.from(1), names)
	if len(command) == 0 {
		return
	}
	if joined := strings.Join(command, " "); !strings.Contains(joined, "{") {
		command = append(command, "{}")
	} else if strings.Count(joined, "{") != strings.Count(joined, "{}") || slices.Contains(command, ";") {
		c.does(effect.UnknownValue)
	}
	c.forEach(c.Stdout, "{}", command)
	c.Stdout = hole.Any
}

// forEach evaluates a command for each of the lines, which stands where the placeholder does.
func (c *call) forEach(lines, placeholder string, command []string) {
	c.Stdin = hole.Any
	for line := range strings.Lines(lines) {
		args := make([]string, len(command))
		for i, arg := range command {
			args[i] = strings.ReplaceAll(arg, placeholder, strings.TrimSpace(line))
		}
		c.Exec(args)
	}
}

const (
	findSwitches = `( ) ! , -a -and -o -or -not -print -print0 -prune -quit -true -false -empty -depth -d -xdev -mount -readable
		-writable -executable -nouser -nogroup -daystart -noleaf -ls`
	findTests = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -type -xtype -size -perm -user
		-group -uid -gid -links -inum -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newermt -newerct -newerat -newerBt -Bmin -Btime -ilname -fstype -printf`
)

// A findQuery is a find command line taken apart.
type findQuery struct {
	roots, names []string
	follows      bool
	onlyFiles    bool // -type f applies to all that it finds
	broad        bool // it also finds files that match none of the names
	formats      bool // it prints more than paths
	deletes      bool
	commands     [][]string
}

func find(c *call) {
	q := c.parseFind()
	reach, marker := effect.Tree, hole.Listed
	if q.follows {
		reach = effect.Links
	} else if q.onlyFiles {
		marker = hole.Files
	}
	c.search(effect.List, reach, q.roots, q.names)
	if q.broad {
		q.names = append(q.names, "")
	}
	c.lists(marker, q.roots, q.names)
	found := c.Stdout
	if q.deletes {
		c.touch(effect.Delete, effect.Entry, strings.Split(strings.TrimSpace(found), "\n")...)
	}
	for _, command := range q.commands {
		c.forEach(found, "{}", command)
	}
	if q.follows && len(q.commands) > 0 {
		c.search(effect.Read, effect.Links, q.roots, q.names)
	}
	if q.formats || q.follows || len(q.commands) > 0 {
		c.Stdout = hole.Any
	}
}

func (c *call) parseFind() (q findQuery) {
	args := c.args
	for ; len(args) > 0 && among(args[0], "-H -L -P -E -x -s"); args = args[1:] {
		q.follows = q.follows || args[0] == "-L"
	}
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-") && !among(args[0], "( !"); args = args[1:] {
		q.roots = append(q.roots, args[0])
		if strings.HasPrefix(args[0], hole.Any) {
			c.does(effect.UnknownValue)
		}
	}
	branches := c.says("-o -or ,")
	acted := false // an action came before, which later tests do not narrow
	for previous := ""; len(args) > 0; {
		word, value := args[0], ""
		args = args[1:]
		if len(args) > 0 {
			value = args[0]
		}
		negated := previous == "!" || previous == "-not"
		previous = word
		switch {
		case word == "-depth" && hole.Numeric(strings.TrimLeft(value, "+-")): // BSD's test of a level
		case among(word, findSwitches):
			q.formats, acted = q.formats || word == "-ls", acted || strings.HasPrefix(word, "-print")
			branches = branches || negated && word == "("
			continue
		case word == "-follow", word == "-delete":
			q.follows, q.deletes = q.follows || word == "-follow", q.deletes || word == "-delete"
			continue
		case among(word, "-exec -execdir -ok -okdir"):
			args, acted = c.findCommand(&q, word, args), true
			continue
		case among(word, "-name -iname -path -ipath -wholename"):
			if !negated && (len(args) < 2 || args[1] != "-prune") {
				q.names = append(q.names, value[strings.LastIndexByte(value, '/')+1:])
				q.broad = q.broad || acted || word != "-name"
			}
		case among(word, "-regex -iregex") && !negated:
			q.names, q.broad = append(q.names, "*"+strings.Trim(strings.ReplaceAll(value[strings.LastIndexAny(value, "/*")+1:], `\`, ""), "$")), true
		case among(word, findTests):
			q.onlyFiles = q.onlyFiles || word == "-type" && value == "f" && !negated && !acted
			q.formats = q.formats || word == "-printf"
		case among(word, "-newer -anewer -cnewer -samefile"):
			c.list(value)
		case among(word, "-fprint -fprint0 -fls -fprintf"):
			c.write(value)
			if word == "-fprintf" {
				args = args[min(1, len(args)):]
			}
		default:
			c.unknownFlag(word)
			continue
		}
		args = args[min(1, len(args)):]
	}
	q.broad, q.onlyFiles = q.broad || branches, q.onlyFiles && !branches
	return q
}

// findCommand takes the command of an -exec from args and returns the rest.
func (c *call) findCommand(q *findQuery, action string, args []string) []string {
	end := 0
	for end < len(args) && args[end] != ";" && (args[end] != "+" || end == 0 || args[end-1] != "{}") {
		if hole.Wild(args[end]) {
			c.does(effect.UnknownValue) // it could end the command
		}
		end++
	}
	command := args[:end]
	// -execdir runs in directories that are not known, where other relative paths mean other files.
	if strings.HasSuffix(action, "dir") {
		c.does(effect.UnknownValue)
	}
	q.commands = append(q.commands, command)
	return args[min(end+1, len(args)):]
}

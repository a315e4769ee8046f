// Package program knows what programs do with their arguments. Each family has
// a table in a file of its own, which maps names to the rules of rules.go.
// options.go explains the notation for flags. Rules only name effects; package risk gives them their colours.
package program

import (
	"path"
	"strings"
	"sync"

	"tyba/internal/git"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
	"tyba/internal/risk/shell"
)

// A rule records the effects of a call.
type rule func(c *call)

// A table maps names to rules. A key may list several names, separated by spaces.
type table map[string]rule

func merged(tables ...table) table {
	all := table{}
	for _, t := range tables {
		for names, r := range t {
			for name := range strings.FieldsSeq(names) {
				if all[name] != nil {
					panic("two rules for " + name)
				}
				all[name] = r
			}
		}
	}
	return all
}

// basics are the small tools that read no settings from the project.
var basics = sync.OnceValue(func() table {
	return merged(readers(), listers(), printers(), facts(), searchers(), filters(), editors(), archivers())
})

// toolchains are the programs that work on a project.
var toolchains = sync.OnceValue(func() table {
	return merged(forges(), golang(), node(), python(), rust(), jvm(), ruby(), php(), native(), apple(), dotnet(), otherLanguages(), taskRunners())
})

var programs = sync.OnceValue(func() table {
	return merged(basics(), toolchains(), wrappers(), interpreters(), system(),
		network(), versionControl(), containers(), devices(), cloud(), databases(), table{"tyba": tyba})
})

// A script is what the commands of one script know of each other.
type script struct {
	programs, toolchains table
	onCommand            func(Command)
	// branches are those that earlier commands may have checked out.
	branches []string
	// gitConfigs are git's answers so far, by directory.
	gitConfigs map[string]git.Config
	// soughtProcesses says that an earlier command looked processes up by name.
	soughtProcesses bool
	// soughtPorts are the ports whose processes it printed the numbers of.
	soughtPorts map[string]bool
	// printedChanges and archivedTree say that git has put out its uncommitted changes, or a commit's files.
	printedChanges, archivedTree bool
	// searched says that an earlier command has printed from a whole tree, secrets included, and downloaded that one has fetched text.
	searched, downloaded bool
	// madeTag says that an earlier command may have made one.
	madeTag bool
	// refLookups counts the refs that git may have been asked about.
	refLookups int
	// toolRuns counts the commands that run the project's code or tools.
	toolRuns int
	// launcher is the program that starts the command at hand among the project's tools, if one does.
	launcher string
	// built has, for each file that a build has made, how often it had been written by then.
	built map[string]int
}

// Evaluate reports the effects of running a script in dir, and the commands that have them, as it finds them.
func Evaluate(text, dir string, view *place.View, onEffect func(effect.Effect), onCommand func(Command)) {
	s := &script{
		programs: programs(), toolchains: toolchains(), onCommand: onCommand,
		gitConfigs: map[string]git.Config{}, soughtPorts: map[string]bool{}, built: map[string]int{},
	}
	shell.Evaluate(text, dir, view, s.evaluate, onEffect)
}

// A Command is one reading of a program's words. A run has several: `npm t` is also `npm test`.
type Command struct {
	// Start and End are its bytes in the script.
	Start, End int

	name string
	args []string
}

// Words returns the program, its subcommands and their arguments.
func (c Command) Words() []string { return append(strings.Fields(c.name), c.args...) }

// noteCommand records the words as they have been read so far.
func (c *call) noteCommand() {
	start, end := c.Span()
	c.onCommand(Command{Start: start, End: end, name: c.name, args: c.args})
}

// A call is a command, as far as rules have read it.
type call struct {
	*shell.Command
	*script
	name string   // the program and its subcommands so far
	args []string // what follows them
	// settings are those of git -c.
	settings []string
	// isOwn is set if the program is the project's, whatever its name, and unusual if this use of it is no ordinary work.
	isOwn, unusual bool
}

func (s *script) evaluate(command *shell.Command) {
	word := command.Args[0]
	c := &call{Command: command, script: s, name: Name(word), args: command.Args[1:]}
	if c.programs[c.name] == nil && c.View().IgnoresCase() {
		if folded := Name(strings.TrimSuffix(place.Fold(word), ".cmd")); c.programs[folded] != nil {
			c.name = folded // RM runs rm
		}
	}
	if hole.Wild(word) || hole.Many(word) || word == "" {
		c.does(effect.Arbitrary)
		if c.programs[c.name] == nil {
			return
		}
	}
	foreign, dir := false, c.Dir
	if entry := c.installedTool(word); entry != "" {
		c.isOwn = true
		defer c.runsInstalled(entry, c.toolRuns)
	} else {
		foreign = c.locate(word)
		c.isOwn = c.isOwn || c.programs[c.name] == nil && c.isProvided(word)
	}
	c.noteCommand()
	known := c.programs[c.name]
	switch {
	case known != nil && c.asksVersion():
		c.describesItself()
	case known != nil:
		known(c)
	case !foreign || !strings.Contains(word, "/"):
		unknownProgram(c)
	default:
		c.judgeWords()
	}
	if c.Dir != dir && !hole.Open(c.Stdout) && !c.Lasts(".") {
		c.Stdout = hole.Any // it may fail to get there
	}
	if foreign && strings.Contains(word, "/") {
		c.mention(command.Args[1:]...)
	}
}

// Name returns the name that tables know a program by: python3.12 is python.
func Name(word string) string {
	name := strings.TrimSuffix(path.Base(word), ".exe")
	for _, versioned := range []string{"python", "pypy", "pip", "ruby", "perl", "php", "lua", "gcc", "g++", "clang"} {
		if version, found := strings.CutPrefix(name, versioned); found && strings.Trim(version, "0123456789.-") == "" {
			return versioned
		}
	}
	if strings.HasPrefix(name, "mkfs") {
		return "mkfs"
	}
	return name
}

// among reports whether word is one of a list that is separated by white space.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// isWord reports whether arg looks like a subcommand, as opposed to a flag, a file or text.
func isWord(arg string) bool {
	return arg != "" && strings.IndexByte(letters, arg[0]) >= 0 && strings.Trim(arg, letters+"0123456789-_:") == ""
}

// isName reports whether arg can stand in a grant as the name of a task, a package or a program.
func isName(arg string) bool {
	return arg != "" && arg[0] != '-' && strings.Trim(arg, letters+"0123456789-_:./@+#") == ""
}

// Known reports whether a table has a rule for the program.
func Known(name string) bool { return programs()[Name(name)] != nil }

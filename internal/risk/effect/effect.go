// Package effect says what a tool call does, without judging it.
package effect

import "tyba/internal/grant"

// A Kind is a sort of thing that a call does.
type Kind int

// Effects on a path.
const (
	List       Kind = iota + 1 // sees names or metadata
	Read                       // sees contents
	Write                      // creates or changes
	Delete                     // removes
	Alias                      // makes Path a link to Source
	Copy                       // puts Source at Path, links included
	Recall                     // prints an earlier version of it from git
	Execute                    // runs the file
	Mention                    // hands the path to a program that may read or write it
	Rewrite                    // hands it to one that is asked to write it
	WorkIn                     // runs the code or obeys the settings of a directory
	UseRepo                    // has git read the repository there
	ChangeRepo                 // has git change it
)

// Other effects, which have a Subject.
const (
	Inspect Kind = iota + 100 // reads harmless facts, or only talks
	Detach                    // leaves something running in the background, which is no risk in itself

	RunProject     // runs the project's code or tools
	RunPackage     // runs a package that may first be downloaded
	Dependencies   // installs the project's dependencies
	LocalGit       // changes the local repository
	SkipHooks      // keeps git's hooks from running
	AddIgnored     // may add files that git ignores
	DropGitState   // drops something of git's that is neither a commit nor a change
	Query          // reads from the project's forge, a package registry or a local service
	RemoteQuery    // reads from a cluster or a cloud, and shows no secret
	Localhost      // sends a read-only request to this machine
	LocalChange    // sends any other request to this machine
	Container      // starts or changes local containers
	Signal         // signals a process by its number
	SignalByPort   // signals whichever process holds the port Subject
	ShowEnv        // prints the environment
	ReadVariable   // expands a variable of the environment
	SetVariable    // passes a variable that tyba does not know
	Redirection    // sets a variable or option that changes what runs
	Fetch          // fetches a web page
	WebSearch      // searches the web
	ExternalTool   // calls a tool of an MCP server
	AgentTool      // uses one of the agent's own tools that does more than talk
	UnknownProgram // runs a program that is in no table
	UnknownVerb    // uses a subcommand that is in no table
	UnknownFlag    // passes a flag that is in no table
	UnknownValue   // passes a value that is only known at run time
	UnknownFiles   // writes files whose names are not known
	Remote         // hands the address of the host Subject to a program
	UnknownTool    // calls a tool that is in no table
	RiskyScript    // runs a script whose text has the word Subject, which shows harm
	Arbitrary      // runs code that cannot be judged
	Unreadable     // has input that is missing or ambiguous
	Unparsed       // is not understood
	TooComplex     // is beyond the limits of analysis

	Unseen        // is so far beyond them that part of it was not looked at
	UnknownConfig // is a git command whose meaning lies in configuration that cannot be read
	Network       // reaches another machine
	Publish       // publishes, or changes something remote
	PushBranch    // pushes to the branch Subject, which may be a glob
	Privilege     // takes or hands out rights
	Machine       // installs software or changes the system
	Service       // starts or stops services, or kills by name
	Credentials   // reveals or changes credentials
	Policy        // changes settings that run code or set policy later
	Discard       // throws away work in git
	Destroy       // destroys data or infrastructure

	OverwriteBranch // force-pushes or deletes the branch Subject
	SelfApproval    // answers, grants or consents through tyba
)

// Reach is how far an effect on a path goes.
type Reach int

// The reaches, of which the zero value is the commonest.
const (
	File  Reach = iota // the file that the path leads to
	Entry              // the directory entry, even if it is a link
	Tree               // everything below, without following the links there
	Links              // everything below, and wherever the links there lead
)

// A Loss is the work that a [Discard] throws away.
type Loss int

// The losses that can be counted.
const (
	Changes    Loss = iota + 1 // uncommitted changes to tracked files
	Untracked                  // files that git neither tracks nor ignores
	Ignored                    // those, and ignored files too
	Everything                 // changes, and untracked and ignored files
	Stashes                    // the stash in Names, or every one
	Branch                     // the commits that only the branch in Names has
	Commits                    // those that only the current branch has, and the commit in Names does not
)

// An Effect is one thing that a call does. Its strings may have holes.
type Effect struct {
	Kind Kind
	// Subject names what acts or is acted on: a command, a variable, a host, a branch.
	Subject string
	// Path and Source are absolute, and not cleaned: "link/.." is not ".".
	Path, Source string
	Reach        Reach
	// Dir is where the command runs, if one does.
	Dir string
	// Overwrites is set for a [Write] that keeps nothing of what the file held.
	Overwrites bool
	// Names are the globs that narrow a search, or what a Loss is limited to.
	Names []string
	Loss  Loss
	// Grant is what "always" would remember, if the effect may be granted.
	// Effects on a path take theirs from where the path is.
	Grant grant.Grant
	// Member is the grant of the command's own name, where that alone allows the effect too.
	Member grant.Grant
	// Wider is a broad grant or a standing permission that allows it too. The policy adds `project` where Grant says enough.
	Wider grant.Grant
	// Unusual is set for an [Execute] that is no ordinary work, even of a file of the project.
	Unusual bool
	// Guessed is set for a path that a script names, and may or may not use.
	Guessed bool
	// Start and End are the bytes of the shell command that have the effect.
	Start, End int
}

// OnPath reports whether effects of this kind are judged by where their path leads.
func (k Kind) OnPath() bool { return k < Inspect }

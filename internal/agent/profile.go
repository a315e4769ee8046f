package agent

// A Profile is what tyba knows of an agent's set-up, beyond what its hooks take.
type Profile interface {
	// Variables returns the names and globs that the agent's own login, provider and options take.
	// It goes by the user's settings and arguments, never by a repository's.
	Variables(p Program, args []string) []string
	// TurnedOff names the features that tyba turns off, each with the reason.
	TurnedOff() []string
	// Weaknesses returns what in the user's set-up, and that of the project at root, weakens the gate.
	Weaknesses(p Program, root string) []Weakness
	// Resume returns the arguments that take up a conversation again.
	Resume(conversation string) []string
}

// A Weakness is something that can change, override or avoid the gate's decisions.
type Weakness struct {
	Cause, Remedy string
}

package agent

// A Permission is something that the user has allowed in an agent's own settings.
type Permission struct {
	// File is where it is written, and Text how.
	File, Text string
	// ForProject is set if it holds only in the project.
	ForProject bool

	// Prefix is the leading words of the shell commands that it allows.
	Prefix []string
	// Tool is the tool that it allows otherwise, as far as Specifier says.
	Tool, Specifier string
	// Problem says why it is neither.
	Problem error
}

// An Importer is an agent whose own permissions can become grants.
type Importer interface {
	// Permissions returns the user's and those of the project at root. An
	// error about one file comes with the permissions of the others.
	Permissions(p Program, root string) ([]Permission, error)
}

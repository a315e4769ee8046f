package launch

import (
	"cmp"
	"errors"
	"io/fs"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/config"
	"tyba/internal/consent"
	"tyba/internal/project"
)

// DefaultAgent returns the agent that `tyba run` starts with these arguments.
func (l *Launcher) DefaultAgent(args []string) (agent.Agent, error) {
	choice := func(repository config.Agent) agent.Agent {
		return agents.Named(cmp.Or(repository.Default, l.Settings.Agent.Default))
	}
	decided, err := l.settle(project.Find(l.Dir), func(file consent.File) bool {
		// The arguments are read as the agent that the file proposes would read them.
		invocation, err := choice(file.Agent).Parse(args)
		return err == nil && !invocation.Batch && l.Terminal
	})
	return choice(decided), err
}

// settle returns what a project's config file decides. It asks about one that
// is new or has changed if the launch is interactive, and gives notice of one that it ignores.
func (l *Launcher) settle(here project.Project, interactive func(consent.File) bool) (config.Agent, error) {
	if decided, ok := l.settled[here.Root]; ok {
		return decided, nil
	}
	// A file that is missing or broken comes back as the zero file, which decides nothing.
	file, err := consent.Read(l.Registry.Store(), here)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.Tell("%v\nthe repository's config is ignored", err)
	}
	for _, warning := range file.Warnings {
		l.Tell("%s", warning)
	}
	undecided := file.Decides() && (file.State == consent.New || file.State == consent.Changed)
	if by, present := l.person(undecided && interactive(file)); present {
		l.Show(file.Describe(l.Env))
		if err := file.Answer(l.Registry.Store(), by, l.Confirm(consent.Question)); err != nil {
			return config.Agent{}, err
		}
	}
	why := map[consent.State]string{
		consent.New:      "you have not trusted it",
		consent.Changed:  "it has changed since you trusted it",
		consent.Declined: "you declined to trust it",
	}[file.State]
	if why != "" && file.Decides() {
		l.Tell("%s is ignored, because %s\n`tyba trust` shows what it would do", file.Path, why)
	}
	l.settled = map[string]config.Agent{here.Root: file.Decided()}
	return file.Decided(), nil
}

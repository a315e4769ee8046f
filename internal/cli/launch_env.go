package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tyba/internal/agent"
	"tyba/internal/config"
	"tyba/internal/display"
	"tyba/internal/environ"
	"tyba/internal/project"
	"tyba/internal/store"
)

// sharedPolicy is what any agent is given in a project.
func sharedPolicy(db *store.Store, here project.Project, user, repository config.Env) (environ.Policy, error) {
	everywhere, err := db.Variables(store.EveryProject)
	inProject, projectErr := db.Variables(here.Key())
	return append(environ.Base(),
		environ.Rule{Why: "your config.toml", Patterns: user.Allow},
		environ.Rule{Why: "you allowed it in every project", Patterns: everywhere},
		environ.Rule{Why: "you allowed it in this project", Patterns: inProject},
		environ.FromRepository("the trusted .tyba/config.toml", repository.Allow),
	), errors.Join(err, projectErr)
}

// ownRule is what only one agent is given.
func ownRule(a agent.Agent, program agent.Program, args []string) environ.Rule {
	return environ.Rule{
		Why:      a.Title() + "'s login or options",
		Patterns: environ.Patterns(strings.Join(a.Variables(program, args), " ")),
	}
}

// chooseEnvironment narrows l.program.Env to what the agent is given, and never silently.
func (l *launch) chooseEnvironment(context.Context) error {
	db, key := l.local.Store(), l.project.Key()
	policy, err := sharedPolicy(db, l.project, l.settings.Agent.Env, l.repository.Env)
	if err != nil {
		return err
	}
	policy = append(policy, ownRule(l.agent, l.program, l.invocation.Args))
	all := l.program.Env
	var withheld []string
	l.program.Env, withheld = policy.Filter(all)

	news, err := db.Unshown(store.ShownWithheld, key, withheld...)
	if err != nil || len(news) == 0 {
		return err
	}
	if !l.attended() {
		const most = 12
		names := environ.Join(news[:min(len(news), most)])
		if len(news) > most {
			names += fmt.Sprintf(" and %d more", len(news)-most)
		}
		tell("variables withheld from %s: %s (see `tyba env`)", l.agent.Title(), names)
		return nil
	}
	first, err := l.isFirst()
	if err != nil {
		return err
	}
	if !first {
		l.announce("also withheld from %s:\n%s\n`tyba env allow NAME` passes one", l.agent.Title(), wrapNames(news))
		return db.MarkShown(store.ShownWithheld, key, news...)
	}
	chosen := chooseVariables(l.agent, withheld)
	l.program.Env, _ = append(policy, environ.Rule{Patterns: chosen}).Filter(all)
	return errors.Join(db.AllowVariables(key, chosen), db.MarkShown(store.ShownWithheld, key, withheld...))
}

// chooseVariables asks which of the withheld variables to pass, until the answer makes sense.
func chooseVariables(a agent.Agent, withheld []string) []environ.Pattern {
	tell("%s gets only the variables that ordinary work needs. Withheld:\n%s\n`tyba env` lists them later, and `tyba env allow NAME` passes one",
		a.Title(), wrapNames(withheld))
	for {
		answer, err := prompt("Names or globs to pass in this project (Enter for none):")
		if err != nil || slices.Contains([]string{"n", "no", "none"}, strings.ToLower(answer)) {
			return nil
		}
		chosen, err := parsePatterns(strings.Fields(strings.ReplaceAll(answer, ",", " ")))
		for _, pattern := range chosen {
			if !slices.ContainsFunc(withheld, pattern.Matches) {
				err = fmt.Errorf("%s is none of the withheld names", pattern)
			}
		}
		if err == nil {
			return chosen
		}
		tell("%v", err)
	}
}

// wrapNames lists names in lines that fit a narrow terminal when they are indented.
func wrapNames[T ~string](names []T) string {
	const width = 72
	return ansi.Wordwrap(display.Line(environ.Join(names)), width, "")
}

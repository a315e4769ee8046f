package launch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/consent"
	"tyba/internal/environ"
	"tyba/internal/project"
	"tyba/internal/store"
)

// addedRules are what any agent is given in a project beyond the base list.
func (l *Launcher) addedRules(here project.Project, interactive bool) (environ.Policy, error) {
	repository, err := l.settle(here, func(consent.File) bool { return interactive })
	everywhere, userErr := l.Registry.Store().Variables(store.EveryProject)
	inProject, projectErr := l.Registry.Store().Variables(here.Key())
	return environ.Policy{
		{Why: "your config.toml", Patterns: l.Settings.Agent.Env.Allow},
		{Why: "you allowed it in every project", Patterns: everywhere},
		{Why: "you allowed it in this project", Patterns: inProject},
		environ.FromRepository("the trusted .tyba/config.toml", repository.Env.Allow),
	}, errors.Join(err, userErr, projectErr)
}

// policyFor is all that one agent is given.
func policyFor(c Command, added environ.Policy) environ.Policy {
	own := environ.Rule{
		Why:      c.Agent.Title() + "'s login or options",
		Patterns: environ.Patterns(strings.Join(c.Agent.Variables(c.Program, c.Invocation.Args), " ")),
	}
	return slices.Concat(environ.Base(), added, environ.Policy{own})
}

// chooseVariables narrows the program's environment to what the agent is given, and never silently.
func (l *Launcher) chooseVariables(_ context.Context, p *Plan) error {
	added, err := l.addedRules(p.Project, p.Interactive)
	if err != nil {
		return err
	}
	db, key, policy := l.Registry.Store(), p.Project.Key(), policyFor(p.Command, added)
	var withheld []string
	p.Program.Env, withheld = policy.Filter(l.Env)
	news, err := db.Unshown(store.ShownWithheld, key, withheld...)
	if err != nil || len(news) == 0 {
		return err
	}
	by, present := l.person(p.Interactive)
	if !present {
		l.Tell("variables withheld from %s: %s (see `tyba env`)", p.Agent.Title(), firstFew(news))
		return nil
	}
	first, err := l.isFirst(p)
	if err != nil {
		return err
	}
	if !first {
		l.announce("also withheld from %s:\n%s\n`tyba env allow NAME` passes one", p.Agent.Title(), environ.Wrap(news))
		return db.MarkShown(store.ShownWithheld, key, news...)
	}
	chosen := l.askVariables(p.Agent, withheld)
	p.Program.Env, _ = append(policy, environ.Rule{Patterns: chosen}).Filter(l.Env)
	return errors.Join(db.AllowVariables(by, key, chosen), db.MarkShown(store.ShownWithheld, key, withheld...))
}

func firstFew(names []string) string {
	const most = 12
	if len(names) <= most {
		return environ.Join(names)
	}
	return fmt.Sprintf("%s and %d more", environ.Join(names[:most]), len(names)-most)
}

// askVariables asks which of the withheld variables to pass, until the answer makes sense.
func (l *Launcher) askVariables(a agent.Agent, withheld []string) []environ.Pattern {
	l.Tell("%s gets only the variables that ordinary work needs. Withheld:\n%s\n"+
		"`tyba env` lists them later, and `tyba env allow NAME` passes one", a.Title(), environ.Wrap(withheld))
	for {
		answer, err := l.Ask("Names or globs to pass in this project (Enter for none):")
		if err != nil || slices.Contains([]string{"n", "no", "none"}, strings.ToLower(answer)) {
			return nil
		}
		chosen, err := environ.ParsePatterns(strings.Fields(strings.ReplaceAll(answer, ",", " ")))
		for _, pattern := range chosen {
			if !slices.ContainsFunc(withheld, pattern.Matches) {
				err = fmt.Errorf("%s is none of the withheld names", pattern)
			}
		}
		if err == nil {
			return chosen
		}
		l.Tell("%v", err)
	}
}

// A Variable says which agents get a variable, and why. It has no value.
type Variable struct {
	Name   string   `json:"name"`
	Agents []string `json:"agents"`
	Why    string   `json:"why"`
}

// Variables explains each variable of the environment for this project, and returns the rules beyond the base list too.
func (l *Launcher) Variables() (variables []Variable, added environ.Policy, err error) {
	here := project.Find(l.Dir)
	variables = []Variable{}
	for _, name := range environ.Names(l.Env) {
		v := Variable{Name: name, Agents: []string{}, Why: "not on any list"}
		if environ.Reserved(name) {
			v.Why = environ.WhyReserved
		}
		variables = append(variables, v)
	}
	added, err = l.addedRules(here, false)
	for _, a := range agents.All() {
		policy := policyFor(Command{Agent: a, Program: agent.Program{Dir: here.Root, Env: l.Env}}, added)
		for i, v := range variables {
			if why, passes := policy.Why(v.Name); passes {
				variables[i].Agents = append(variables[i].Agents, a.Name())
				variables[i].Why = why
			}
		}
	}
	return variables, added, err
}

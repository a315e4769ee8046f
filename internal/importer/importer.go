// Package importer turns what the user has allowed in the agents' own settings into grants.
package importer

import (
	"fmt"
	"slices"
	"strings"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/project"
	"tyba/internal/risk"
)

// Question is what a person is asked after seeing a plan.
const Question = "Store the grants above?"

// A Plan is what an import would do.
type Plan struct {
	// Grants are those that are not held yet.
	Grants []api.Grant
	// Warnings are about rules that could not be read.
	Warnings []string

	sources []agent.Permission // one for each grant
	dropped []agent.Permission
}

// NewPlan reads every agent's rules for the project that options describe. Held are the stored grants.
func NewPlan(options risk.Options, held []api.Grant) (plan Plan) {
	here, classifier := project.Find(options.Dir), risk.New(options)
	for _, a := range agents.All() {
		permissions, err := a.Permissions(agent.Program{Env: options.Env}, here.Root)
		if err != nil {
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("some of %s's rules cannot be read: %v", a.Title(), err))
		}
		for _, permission := range permissions {
			names, err := grantsFor(classifier, permission)
			if err != nil {
				permission.Problem = err
				plan.dropped = append(plan.dropped, permission)
				continue
			}
			scope := api.ScopeUser
			if permission.ForProject {
				scope = api.ScopeProject
			}
			for _, g := range (api.Holder{Project: here.Key()}).Grants(scope, names...) {
				includes := func(other api.Grant) bool { return other.Includes(g) }
				if !slices.ContainsFunc(held, includes) && !slices.ContainsFunc(plan.Grants, includes) {
					plan.Grants = append(plan.Grants, g)
					plan.sources = append(plan.sources, permission)
				}
			}
		}
	}
	return plan
}

func grantsFor(classifier *risk.Classifier, p agent.Permission) ([]grant.Grant, error) {
	if g, found := classifier.PermissionForPrefix(p.Prefix); found {
		if p.ForProject && !classifier.Ignores(p.File) {
			return nil, fmt.Errorf("a repository gives no standing permission; you can, with `%s`", grant.AddCommand(g))
		}
		return []grant.Grant{g}, nil
	}
	switch {
	case p.Exact:
		return classifier.GrantsForCommand(p.Prefix)
	case p.Prefix != nil:
		return classifier.GrantsForPrefix(p.Prefix)
	case p.Grant != "":
		g, err := classifier.ParseGrant(p.Grant)
		return []grant.Grant{g}, err
	}
	return nil, p.Problem
}

// String lists the grants under the files that they come from, and then what is dropped.
func (p Plan) String() string {
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintln(&text, display.Line(fmt.Sprintf(format, args...))) }
	for i, g := range p.Grants {
		source := p.sources[i]
		if i == 0 || source.File != p.sources[i-1].File {
			line("From %s, for %s:", source.File, g.Reach())
		}
		line("  %s → %s: %s", source.Text, g.Name, g.Name.Describe())
		if g.Name.IsStanding() {
			line("    (a standing permission: those red calls will pass unasked, even where the rule is narrower)")
		}
	}
	if len(p.dropped) > 0 {
		line("Dropped, so tyba will ask:")
	}
	for _, permission := range p.dropped {
		line("  %s: %v", display.Clip(permission.Text, 100), permission.Problem)
	}
	return text.String()
}

package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/api"
	"tyba/internal/config"
	"tyba/internal/control"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/project"
	"tyba/internal/risk"
)

func grantsImportCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Turn what you have allowed in Claude Code and Codex into grants",
		Long: `Turn Claude Code's permissions.allow and Codex's prefix rules, yours and this project's, into grants.
Rules for red calls or arbitrary code are listed and dropped. The agents' files are only read.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, dir, err := settingsHere()
			if err != nil {
				return err
			}
			return withLocal(cmd.Context(), func(local *control.Local) error {
				plan, err := planImport(local, settings, dir)
				if err != nil {
					return err
				}
				plan.print(cmd.OutOrStdout())
				if len(plan.grants) == 0 {
					tell("there is nothing new to import")
					return nil
				}
				if err := requireYes(yes, importQuestion, "nothing was imported"); err != nil {
					return err
				}
				return plan.apply(cmd.Context(), local)
			})
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "import without asking")
	return cmd
}

const importQuestion = "Store the grants above?"

// offerGrantsImport asks the person at the terminal whether to import, if there is anything to.
func offerGrantsImport(ctx context.Context, local *control.Local, settings config.Config, dir string) error {
	plan, err := planImport(local, settings, dir)
	if err != nil || len(plan.grants) == 0 {
		return err
	}
	plan.print(os.Stderr)
	if !confirm(importQuestion) {
		tell("`tyba grants import` can do it later")
		return nil
	}
	return plan.apply(ctx, local)
}

// An importPlan is what an import would do.
type importPlan struct {
	grants  []importedGrant
	dropped []agent.Permission
}

type importedGrant struct {
	api.Grant
	from agent.Permission
}

func planImport(local *control.Local, settings config.Config, dir string) (plan importPlan, err error) {
	if err := local.RequirePerson(); err != nil {
		return plan, err
	}
	here, classifier := project.Find(dir), risk.New(settings.Risk.Options(dir, os.Environ()))
	holder := api.Holder{Project: here.Key()}
	known, err := local.Store().Grants()
	if err != nil {
		return plan, err
	}
	for _, permission := range agentPermissions(here.Root) {
		names, err := grantsFor(classifier, permission)
		if permission.Problem = err; err != nil {
			plan.dropped = append(plan.dropped, permission)
		}
		scope := api.ScopeUser
		if permission.ForProject {
			scope = api.ScopeProject
		}
		for _, offered := range holder.Grants(scope, names...) {
			if !slices.ContainsFunc(known, func(g api.Grant) bool { return g.Includes(offered) }) {
				known, plan.grants = append(known, offered), append(plan.grants, importedGrant{offered, permission})
			}
		}
	}
	return plan, nil
}

func agentPermissions(root string) (permissions []agent.Permission) {
	for _, a := range agents.All() {
		{
			found, err := a.Permissions(agent.Program{Env: os.Environ()}, root)
			if permissions = append(permissions, found...); err != nil {
				tell("some of %s's rules cannot be read: %v", a.Title(), err)
			}
		}
	}
	return permissions
}

func grantsFor(classifier *risk.Classifier, p agent.Permission) ([]grant.Grant, error) {
	switch {
	case p.Problem != nil:
		return nil, p.Problem
	case p.Prefix != nil:
		return classifier.GrantsForPrefix(p.Prefix)
	}
	if p.Grant == "" {
		return nil, nil
	}
	g, err := classifier.CheckGrant(p.Grant)
	if err != nil {
		return nil, err
	}
	return []grant.Grant{g}, nil
}

func (p importPlan) print(w io.Writer) {
	file := ""
	for _, g := range p.grants {
		if g.from.File != file {
			file = g.from.File
			fmt.Fprintln(w, display.Line(fmt.Sprintf("From %s, for %s:", file, grantReach(g.Grant))))
		}
		fmt.Fprintln(w, display.Line(fmt.Sprintf("  %s → %s: %s", g.from.Text, g.Name, g.Name.Describe())))
	}
	if len(p.dropped) > 0 {
		fmt.Fprintln(w, "Dropped, so tyba will ask:")
	}
	for _, permission := range p.dropped {
		fmt.Fprintln(w, display.Line(fmt.Sprintf("  %s: %v", display.Clip(permission.Text, 100), permission.Problem)))
	}
}

func (p importPlan) apply(ctx context.Context, local *control.Local) error {
	grants := make([]api.Grant, len(p.grants))
	for i, g := range p.grants {
		grants[i] = g.Grant
	}
	if err := local.AddGrants(ctx, grants); err != nil {
		return err
	}
	tell("grants imported: %d", len(grants))
	return nil
}

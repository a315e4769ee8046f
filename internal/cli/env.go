package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/agent/agents"
	"tyba/internal/environ"
	"tyba/internal/launch"
	"tyba/internal/store"
)

func envCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "env",
		Short:   "List which variables agents get in this project, and why",
		Long:    "List which variables of this environment agents get in this project, and why. Values are never shown.",
		Example: "  tyba env allow DATABASE_URL 'STRIPE_*'\n  tyba env allow --user GH_TOKEN\n  tyba env revoke DATABASE_URL",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			launcher, err := app.launcher()
			if err != nil {
				return err
			}
			variables, added, err := launcher.Variables()
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(app.out, variables)
			}
			return printVariables(app.out, variables, added)
		},
	}
	addJSONFlag(cmd, &asJSON)
	cmd.AddCommand(envAllowCommand(app), envRevokeCommand(app))
	return cmd
}

// printVariables lists what passes, then what does not. Added are the rules beyond the base list,
// whose patterns are shown even if nothing matches them now, so that none is forgotten.
func printVariables(w io.Writer, variables []launch.Variable, added environ.Policy) error {
	var passed, withheld [][]string
	for _, v := range variables {
		switch len(v.Agents) {
		case 0:
			withheld = append(withheld, []string{v.Name, "withheld", v.Why})
		case len(agents.All()):
			passed = append(passed, []string{v.Name, "passed", v.Why})
		default:
			passed = append(passed, []string{v.Name, environ.Join(v.Agents) + " only", v.Why})
		}
	}
	for _, rule := range added {
		for _, pattern := range rule.Patterns {
			if !slices.ContainsFunc(variables, func(v launch.Variable) bool { return pattern.Matches(v.Name) }) {
				passed = append(passed, []string{string(pattern), "not set", rule.Why})
			}
		}
	}
	return printTable(w, []string{"NAME", "STATE", "WHY"}, append(passed, withheld...))
}

func envAllowCommand(app *app) *cobra.Command {
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "allow NAME…",
		Short: "Pass variables to agents in this project; globs such as 'AWS_*' work",
		Args:  cobra.MinimumNArgs(1),
		RunE: app.changing(func(c change) error {
			patterns, err := environ.ParsePatterns(c.args)
			if err != nil {
				return usageError{err}
			}
			owner, where := c.here.Key(), c.here.Key()
			if everywhere {
				owner, where = store.EveryProject, "every project"
			}
			if err := c.db.AllowVariables(c.by, owner, patterns); err != nil {
				return err
			}
			app.Tell("from their next launch, agents in %s get %s", where, environ.Join(patterns))
			return nil
		}),
		ValidArgsFunction: cobra.FixedCompletions(environ.Names(app.env), cobra.ShellCompDirectiveNoFileComp),
	}
	cmd.Flags().BoolVar(&everywhere, "user", false, "pass them in every project")
	return cmd
}

func envRevokeCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME…",
		Short: "Take back names or globs that you have allowed",
		Args:  cobra.MinimumNArgs(1),
		RunE: app.changing(func(c change) error {
			patterns, err := environ.ParsePatterns(c.args)
			if err != nil {
				return usageError{err}
			}
			for _, pattern := range patterns {
				found, err := c.db.RevokeVariable(c.by, c.here.Key(), pattern)
				if err != nil {
					return err
				}
				if !found {
					return fmt.Errorf("you have not allowed %s here with `tyba env allow`\n`tyba env` shows why each variable passes", pattern)
				}
				app.Tell("%s is no longer allowed", pattern)
			}
			return nil
		}),
	}
}

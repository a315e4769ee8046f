package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/project"
	"tyba/internal/registry"
	"tyba/internal/risk"
	"tyba/internal/shellquote"
)

func grantsCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "grants",
		Short:   "List the grants that you hold, and how often each was used",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			grants, err := storedGrants(app)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(app.out, grants)
			case len(grants) == 0:
				app.Tell("nothing is granted\nanswer a request with \"always\", or see `tyba grants add` and `tyba grants import`")
				return nil
			}
			var rows [][]string
			for _, g := range grants {
				last := "-"
				if g.Uses > 0 {
					last = g.LastUsed.Format("2006-01-02 15:04")
				}
				rows = append(rows, []string{g.Name.String(), g.Reach(), strconv.Itoa(g.Uses), last, g.Name.Describe().String()})
			}
			return printTable(app.out, []string{"GRANT", "FOR", "USES", "LAST USED", "ALLOWS"}, rows)
		},
	}
	addJSONFlag(cmd, &asJSON)
	cmd.AddCommand(grantsAddCommand(app), grantsRevokeCommand(app), grantsImportCommand(app))
	return cmd
}

func storedGrants(app *app) ([]api.Grant, error) {
	local, err := app.registry()
	if err != nil {
		return nil, err
	}
	return local.Grants(context.Background())
}

// grantFlags say whose grants a command means.
type grantFlags struct{ scope, session string }

func (f *grantFlags) add(app *app, cmd *cobra.Command, scopeHelp string) {
	cmd.Flags().StringVar(&f.scope, "scope", "", scopeHelp)
	cmd.Flags().StringVar(&f.session, "session", "", "the session with this `id`, which makes the scope session")
	_ = cmd.RegisterFlagCompletionFunc("scope", completeScopes)
	_ = cmd.RegisterFlagCompletionFunc("session", completeSessions(&connector{app: app}))
}

// resolve returns the scope, which is empty if the flags name none, with the holder and the classifier for the current directory.
func (f *grantFlags) resolve(app *app, cmd *cobra.Command) (scope api.Scope, holder api.Holder, classifier *risk.Classifier, err error) {
	// A script's empty variable must not widen the grant to the project.
	if cmd.Flags().Changed("session") && f.session == "" {
		return "", holder, nil, usagef("--session needs a session's id")
	}
	if cmd.Flags().Changed("scope") {
		if scope, err = api.ParseScope(f.scope); err != nil {
			return "", holder, nil, usageError{err}
		}
	} else if f.session != "" {
		scope = api.ScopeSession
	}
	if (scope == api.ScopeSession) != (f.session != "") {
		return "", holder, nil, usagef("the session scope and --session ID go together")
	}
	classifier, here, err := app.classifier()
	return scope, api.Holder{Session: api.SessionID(f.session), Project: here.Key()}, classifier, err
}

func grantsAddCommand(app *app) *cobra.Command {
	var flags grantFlags
	cmd := &cobra.Command{
		Use:     "add NAME…",
		Short:   "Grant something ahead of time, with effect at once",
		Long:    "Grant something ahead of time, with effect at once. `tyba check COMMAND` names the grants that a command needs.",
		Example: "  tyba grants add project scripts\n  tyba grants add 'push feat/*' pr\n  tyba grants add --scope user 'npm run lint'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, holder, classifier, err := flags.resolve(app, cmd)
			if err != nil {
				return err
			}
			names, err := classifier.ParseGrants(args)
			if err != nil {
				return err
			}
			local, err := app.registry()
			if err != nil {
				return err
			}
			grants := holder.Grants(cmp.Or(scope, api.ScopeProject), names...)
			released, err := local.AddGrants(cmd.Context(), grants)
			if err != nil {
				return err
			}
			for _, g := range grants {
				app.printLine("granted %s for %s: %s", g.Name, g.Reach(), g.Name.Describe())
				if program, unfamiliar := classifier.Unfamiliar(g.Name); unfamiliar {
					app.Tell("warning: tyba knows no program %q, and none is installed\nif that is a slip: tyba grants revoke %s", program, shellquote.Join(g.Name.String()))
				}
			}
			if released > 0 {
				app.printLine("waiting requests released: %d", released)
			}
			return nil
		},
	}
	flags.add(app, cmd, "grant it for the `scope` session, project (the default) or user")
	return cmd
}

func grantsRevokeCommand(app *app) *cobra.Command {
	var flags grantFlags
	cmd := &cobra.Command{
		Use:   "revoke NAME…",
		Short: "Take a grant back, with effect at once",
		Long:  "Take a grant back, with effect at once. Without flags it goes from this project, from the user and from every session.",
		Args:  cobra.MinimumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			grants, _ := storedGrants(app) // nothing to offer, then
			for _, g := range grants {
				names = append(names, display.Line(g.Name.String()))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags.add(app, cmd, "only from the `scope` session, project or user")
	otherProject := cmd.Flags().String("project", "", "from the project at this `path` instead of the current one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, holder, classifier, err := flags.resolve(app, cmd)
		if err != nil {
			return err
		}
		if *otherProject != "" {
			if holder.Project, err = projectKey(*otherProject); err != nil {
				return err
			}
		}
		meant := func(g api.Grant) bool {
			return (scope == "" || g.Scope == scope) && (g.Scope != api.ScopeProject || g.Owner == holder.Project) &&
				(holder.Session == "" || g.Owner == string(holder.Session))
		}
		local, err := app.registry()
		if err != nil {
			return err
		}
		for _, name := range args {
			stored, _ := classifier.ParseGrant(name) // one that can no longer be granted goes by its own name
			err = errors.Join(err, revoke(cmd.Context(), app, local, []grant.Grant{grant.Parse(name), stored}, meant))
		}
		return err
	}
	return cmd
}

// projectKey also names a project that has been deleted.
func projectKey(path string) (string, error) {
	dir, err := filepath.Abs(path)
	if _, statErr := os.Stat(dir); statErr != nil {
		return dir, err
	}
	return project.Find(dir).Key(), err
}

// revoke removes the grants that are meant and go by one of the spellings.
func revoke(ctx context.Context, app *app, local *registry.Registry, spellings []grant.Grant, meant func(api.Grant) bool) error {
	grants, err := local.Grants(ctx)
	if err != nil {
		return err
	}
	grants = slices.DeleteFunc(grants, func(g api.Grant) bool { return !meant(g) || !slices.Contains(spellings, g.Name) })
	if len(grants) == 0 {
		return fmt.Errorf("no grant %q applies here\n`tyba grants` lists them; name another project's with --project", spellings[0])
	}
	// One that the settings list cannot be revoked, which must not save the others.
	for _, g := range slices.Backward(grants) {
		if err := local.Revoke(ctx, g); err != nil {
			return err
		}
		app.printLine("revoked %s for %s", g.Name, g.Reach())
	}
	return nil
}

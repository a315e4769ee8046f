package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/control"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/project"
	"tyba/internal/risk"
)

func init() { register(grantsCommand) }

func grantsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "grants",
		Short:   `List what "always" has remembered`,
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			grants, err := storedGrants(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), grants)
			case len(grants) == 0:
				tell("nothing is granted\nanswer a request with \"always\", or see `tyba grants add` and `tyba grants import`")
				return nil
			}
			var rows [][]string
			for _, g := range grants {
				rows = append(rows, []string{g.Name.String(), grantReach(g), g.Name.Describe().String()})
			}
			return printTable(cmd.OutOrStdout(), []string{"GRANT", "FOR", "ALLOWS"}, rows)
		},
	}
	addJSONFlag(cmd, &asJSON)
	cmd.AddCommand(grantsAddCommand(), grantsRevokeCommand(), grantsImportCommand())
	return cmd
}

func storedGrants(ctx context.Context) (grants []api.Grant, err error) {
	err = withLocal(ctx, func(local *control.Local) error {
		grants, err = local.Grants(ctx)
		return err
	})
	return grants, err
}

func grantReach(g api.Grant) string {
	if g.Scope == api.ScopeUser {
		return "every project"
	}
	return string(g.Scope) + " " + g.Owner
}

// grantFlags say whose grants a command means.
type grantFlags struct{ scope, session string }

func (f *grantFlags) add(cmd *cobra.Command, scopeHelp string) {
	cmd.Flags().StringVar(&f.scope, "scope", "", scopeHelp)
	cmd.Flags().StringVar(&f.session, "session", "", "the session with this `id`, which makes the scope session")
	_ = cmd.RegisterFlagCompletionFunc("scope", completeScopes)
	_ = cmd.RegisterFlagCompletionFunc("session", completeSessions(&connector{}))
}

// resolve returns the scope, which is empty if the flags name none, with the holder and the classifier for the current directory.
func (f *grantFlags) resolve(cmd *cobra.Command) (scope api.Scope, holder api.Holder, classifier *risk.Classifier, err error) {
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
	settings, dir, err := settingsHere()
	if err != nil {
		return "", holder, nil, err
	}
	holder = api.Holder{Session: api.SessionID(f.session), Project: project.Find(dir).Key()}
	return scope, holder, risk.New(settings.Risk.Options(dir, os.Environ())), nil
}

func grantsAddCommand() *cobra.Command {
	var flags grantFlags
	cmd := &cobra.Command{
		Use:     "add NAME…",
		Short:   "Grant something ahead of time, with effect at once",
		Long:    "Grant something ahead of time, with effect at once. `tyba check COMMAND` names the grants that a command needs.",
		Example: "  tyba grants add edit 'go test'\n  tyba grants add --scope user 'npm run lint'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			scope, holder, classifier, err := flags.resolve(cmd)
			if err != nil {
				return err
			}
			names, err := parseGrants(classifier, args)
			if err != nil {
				return err
			}
			if scope == "" {
				scope = api.ScopeProject
			}
			grants := holder.Grants(scope, names...)
			if err := withLocal(cmd.Context(), func(local *control.Local) error { return local.AddGrants(cmd.Context(), grants) }); err != nil {
				return err
			}
			for _, g := range grants {
				fmt.Fprintln(cmd.OutOrStdout(), display.Line(fmt.Sprintf("granted %s for %s: %s", g.Name, grantReach(g), g.Name.Describe())))
			}
			return nil
		},
	}
	flags.add(cmd, "grant it for the `scope` session, project (the default) or user")
	return cmd
}

func grantsRevokeCommand() *cobra.Command {
	var flags grantFlags
	cmd := &cobra.Command{
		Use:   "revoke NAME…",
		Short: "Take a grant back, with effect at once",
		Long:  "Take a grant back, with effect at once. Without flags it goes from this project, from the user and from every session.",
		Args:  cobra.MinimumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			grants, _ := storedGrants(cmd.Context()) // nothing to offer, then
			for _, g := range grants {
				names = append(names, display.Line(g.Name.String()))
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags.add(cmd, "only from the `scope` session, project or user")
	otherProject := cmd.Flags().String("project", "", "from the project at this `path` instead of the current one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		scope, holder, classifier, err := flags.resolve(cmd)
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
		return withLocal(cmd.Context(), func(local *control.Local) (err error) {
			for _, name := range args {
				stored, _ := classifier.ParseGrant(name) // one that can no longer be granted goes by its own name
				err = errors.Join(err, revoke(cmd, local, []grant.Grant{grant.Parse(name), stored}, meant))
			}
			return err
		})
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
func revoke(cmd *cobra.Command, local *control.Local, spellings []grant.Grant, meant func(api.Grant) bool) error {
	grants, err := local.Grants(cmd.Context())
	if err != nil {
		return err
	}
	grants = slices.DeleteFunc(grants, func(g api.Grant) bool { return !meant(g) || !slices.Contains(spellings, g.Name) })
	if len(grants) == 0 {
		return fmt.Errorf("no grant %q applies here\n`tyba grants` lists them; name another project's with --project", spellings[0])
	}
	for _, g := range grants {
		if err := local.Revoke(cmd.Context(), g); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), display.Line(fmt.Sprintf("revoked %s for %s", g.Name, grantReach(g))))
	}
	return nil
}

func parseGrants(classifier *risk.Classifier, names []string) ([]grant.Grant, error) {
	grants := make([]grant.Grant, len(names))
	for i, name := range names {
		var err error
		if grants[i], err = classifier.ParseGrant(name); err != nil {
			return nil, err
		}
	}
	return grants, nil
}

package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"tyba/internal/consent"
)

func trustCommand(app *app) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Consent to this repository's .tyba/config.toml",
		Long: `Show what this repository's .tyba/config.toml would do, and consent to it. It can add rules that tighten,
choose the default agent and pass variables to agents, and nothing else. Consent is for these exact bytes: any edit asks again.`,
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: app.changing(func(c change) error {
			file, err := consent.Read(c.db, c.here)
			switch err = cmp.Or(err, file.Problem); {
			case err != nil:
				return err
			case file.State == consent.Missing && file.KeepsOldRules():
				return fmt.Errorf("there is nothing to trust: %s is gone\nthe rules that you last trusted stay in force until `tyba untrust`", file.Path)
			case file.State == consent.Missing:
				return fmt.Errorf("there is nothing to trust: %s has no .tyba/config.toml", c.here.Root)
			}
			app.tellAll(file.Warnings)
			fmt.Fprint(app.out, file.Describe(app.env))
			if file.State == consent.Trusted {
				app.Tell("it is trusted already")
				return nil
			}
			if err := app.requireYes(yes, consent.Question, "it is not trusted"); err != nil {
				return err
			}
			if err := file.Answer(c.db, c.by, true); err != nil {
				return err
			}
			app.Tell("it is trusted until it changes; `tyba untrust` takes that back")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "consent without asking")
	return cmd
}

func untrustCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "untrust",
		Short:   "Take back consent to this repository's .tyba/config.toml",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: app.changing(func(c change) error {
			if err := c.db.ForgetConsents(c.by, c.here); err != nil {
				return err
			}
			app.Tell("no .tyba/config.toml is trusted in %s or its worktrees; running sessions keep what they were given", c.here.Root)
			return nil
		}),
	}
}

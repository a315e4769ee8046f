package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/lang"
)

type undoOptions struct{ yes, overwrite, dryRun bool }

func undoCommand(app *app) *cobra.Command {
	var o undoOptions
	cmd := &cobra.Command{
		Use:   "undo [ID|SESSION] [PATH...]",
		Short: "Take back what a call or a session changed",
		Long: `Take back what a call or a session changed in its project, and keep later work. It shows its plan
and asks first. Without an id, it lists this project's latest changes. An undo can itself be undone.`,
		Example: "  tyba undo\n  tyba undo 42\n  tyba undo s12 src/main.go --yes",
		GroupID: groupManage,
	}
	connect := addConnector(app, cmd)
	cmd.ValidArgsFunction = completeChanges(app)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || !regexp.MustCompile(`^(.+:)?s?\d+$`).MatchString(args[0]) {
			if len(connect.hosts) > 0 {
				return usagef("name the call or session, as in %s:42; the inbox's history lists them", connect.hosts[0])
			}
			id, err := chooseChange(cmd.Context(), app, args)
			if id == "" {
				return err
			}
			args = append([]string{id}, args...)
		}
		client, selection, err := connect.selectChanges(cmd.Context(), args)
		if err != nil {
			return err
		}
		return o.run(cmd.Context(), app, client, api.Undo{Selection: selection, Overwrite: o.overwrite, Via: "cli"})
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask; files that are marked with ! stay as they are")
	flags.BoolVar(&o.overwrite, "overwrite", false, "take back the files that are marked with ! too")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "only show the plan")
	return cmd
}

func (o undoOptions) run(ctx context.Context, app *app, client api.Client, undo api.Undo) error {
	plan, err := client.Undo(ctx, undo)
	if err != nil {
		return err
	}
	app.printLine("undo %s in %s", cmp.Or(display.Clip(plan.Subject, 200), "session "+string(undo.ID)), describe.Path(plan.Project))
	if app.onTerminal() && !o.dryRun {
		// A long list of plain steps would push those that need reading off the screen.
		const plainShown = 30
		plan.Items = plan.Items[:min(len(plan.Items), plan.Total-plan.Safe+plainShown)]
	}
	fmt.Fprint(app.out, listItems(plan.Items))
	for _, note := range describe.PlanNotes(lang.EN, plan) {
		app.printLine("%s", note)
	}
	switch {
	case o.dryRun || plan.Total == 0:
		return nil
	case plan.Safe+plan.Risky == 0:
		return errors.New("none of it can be undone")
	}
	if plan.Safe > 0 || undo.Overwrite {
		if err := app.requireYes(o.yes, "Undo this?", "nothing was undone"); err != nil {
			return err
		}
	}
	if plan.Risky > 0 && !undo.Overwrite && !o.yes && app.onTerminal() {
		undo.Overwrite = app.Confirm(fmt.Sprintf("Overwrite what is marked with ! (%d)?", plan.Risky))
	}
	undo.Plan = plan.Digest
	if plan, err = client.Undo(ctx, undo); err != nil {
		return err
	}
	if plan.Done != "" {
		app.printLine("%s", describe.Undone(lang.EN, plan, undo.Overwrite))
	}
	if plan.Risky > 0 && !undo.Overwrite {
		return errors.New("what is marked with ! was left as it is\nrepeat with --overwrite to take that back too")
	}
	return nil
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/project"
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

// latestChanges returns the calls that last changed the current project, or one of the paths if there are any, the newest first.
func latestChanges(app *app, files []string) (latest []api.Decision, err error) {
	const most = 15
	dir, dirErr := app.dir()
	local, err := app.registry()
	if err != nil {
		return nil, err
	}
	here := project.Find(dir)
	settings, _ := app.settings()
	isHere := map[string]bool{}
	for d, err := range local.Store().AllHistory(api.Filter{Changed: true, Since: time.Now().Add(-settings.CheckpointLimits().Age)}) {
		if err != nil || len(latest) == most {
			return latest, err
		}
		if _, known := isHere[d.Project]; !known {
			// A call may have deleted the current directory, or its repository.
			isHere[d.Project] = dirErr != nil || paths.Under(here.Root, d.Project) || project.Find(d.Project).Key() == here.Key()
		}
		if isHere[d.Project] && (len(files) == 0 || changedAny(d, dir, files)) {
			latest = append(latest, d)
		}
	}
	return latest, nil
}

func changedAny(d api.Decision, dir string, files []string) bool {
	dir, _ = paths.Resolve(dir)
	return slices.ContainsFunc(d.Changed, func(changed string) bool {
		return slices.ContainsFunc(files, func(file string) bool {
			return paths.Under(filepath.ToSlash(paths.Absolute(d.Project, changed)), filepath.ToSlash(filepath.Clean(paths.Absolute(dir, file))))
		})
	})
}

// chooseChange lists the latest changes, and returns the id that a person then types, if any.
func chooseChange(ctx context.Context, app *app, files []string) (string, error) {
	local, err := app.registry()
	if err != nil {
		return "", err
	}
	if _, err := local.Person(); err != nil {
		return "", err
	}
	local.Flush(ctx)
	latest, err := latestChanges(app, files)
	if err != nil {
		return "", err
	}
	if len(latest) == 0 && len(files) > 0 {
		return "", fmt.Errorf("%.100q is no call's or session's id, and no path that a call has changed lately\n`tyba undo` lists the latest changes", files[0])
	}
	if len(latest) == 0 {
		app.Tell("no call has changed this project lately")
		return "", nil
	}
	var rows [][]string
	for _, d := range latest {
		call := display.Clip(describe.CallLine(d.Tool, d.Summary), 50)
		rows = append(rows, []string{strconv.FormatInt(d.ID, 10), d.Time.Format("Jan _2 15:04"), string(d.Session), call, describe.Changed(lang.EN, d.Change)})
	}
	if err := printTable(app.out, []string{"ID", "TIME", "SESSION", "CALL", ""}, rows); err != nil {
		return "", err
	}
	if !app.onTerminal() {
		app.Tell("`tyba undo ID` takes back a call, and `tyba undo SESSION` a session")
		return "", nil
	}
	id, _ := app.ask("Undo which call or session? (Enter for none)") // the end of the input is none too
	return id, nil
}

// completeChanges offers the latest changes as the first argument, and then files.
func completeChanges(app *app) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		latest, _ := latestChanges(app, nil)
		for _, d := range latest {
			offers = append(offers, cobra.CompletionWithDesc(string(d.ChangeID()), display.Line(display.Clip(d.Summary, 80))))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

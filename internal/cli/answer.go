package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/describe"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/remote"
)

func approveCommand(app *app) *cobra.Command {
	var always string
	var broad bool
	cmd := answerCommand(app, "approve ID", "Allow a pending request", func() (answer api.Answer, err error) {
		answer.Allow, answer.Broad = true, broad
		if always != "" || broad {
			answer.Always, err = api.ParseScope(cmp.Or(always, string(api.ScopeProject)))
		}
		return answer, err
	})
	cmd.Example = "  tyba approve 7\n  tyba approve 7 --always\n  tyba approve 7 --always=session\n  tyba approve 7 --broad"
	cmd.Flags().BoolVar(&broad, "broad", false, `like --always, but store the grants "project" or "scripts" that cover it`)
	cmd.Flags().StringVar(&always, "always", "", "also store its grants, with the `scope` session, project or user")
	cmd.Flags().Lookup("always").NoOptDefVal = string(api.ScopeProject)
	_ = cmd.RegisterFlagCompletionFunc("always", completeScopes)
	return cmd
}

func denyCommand(app *app) *cobra.Command {
	var message string
	cmd := answerCommand(app, "deny ID", "Deny a pending request", func() (api.Answer, error) {
		return api.Answer{Message: message}, nil
	})
	cmd.Example = "  tyba deny 7 -m 'use the staging database'"
	cmd.Flags().StringVarP(&message, "message", "m", "", "tell the agent this `text`")
	return cmd
}

func answerCommand(app *app, use, short string, readAnswer func() (api.Answer, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, GroupID: groupAnswer, Args: cobra.ExactArgs(1)}
	connect := addConnector(app, cmd)
	cmd.ValidArgsFunction = completeRequests(connect)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		answer, err := readAnswer()
		if err != nil {
			return usageError{err}
		}
		answer.Via = "cli"
		client, err := connect.clientFor(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		request, err := remote.FindRequest(cmd.Context(), client, api.RequestID(args[0]))
		if err != nil {
			return err
		}
		// A session of an older tyba would take it for a plain "always".
		if answer.Broad && len(request.Broad) == 0 {
			return fmt.Errorf("no broad grant covers request %s", request.ID)
		}
		released, err := client.Answer(cmd.Context(), request.Session, request.ID, answer)
		if err != nil {
			return err
		}
		fmt.Fprintln(app.out, describeAnswer(request, answer, released))
		return nil
	}
	return cmd
}

func describeAnswer(r api.Request, answer api.Answer, released int) string {
	call := display.Clip(describe.CallLine(r.Tool, r.Summary), 200)
	if r.Host != "" {
		call = "on " + r.Host + ": " + call
	}
	switch {
	case !answer.Allow:
		return "denied " + call
	case answer.Always != "":
		stored := display.Line(grant.Join(r.Stores(answer)))
		return fmt.Sprintf("allowed %s\ngranted for the %s: %s\nwaiting requests released: %d", call, answer.Always, stored, released)
	}
	return "allowed " + call
}

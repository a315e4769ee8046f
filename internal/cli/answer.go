package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/display"
	"tyba/internal/grant"
	"tyba/internal/remote"
)

func init() { register(approveCommand, denyCommand) }

func approveCommand() *cobra.Command {
	var always string
	cmd := answerCommand("approve ID", "Allow a pending request", func() (answer api.Answer, err error) {
		if answer.Allow = true; always != "" {
			answer.Always, err = api.ParseScope(always)
		}
		return answer, err
	})
	cmd.Example = "  tyba approve 7\n  tyba approve 7 --always\n  tyba approve 7 --always=session"
	cmd.Flags().StringVar(&always, "always", "", "also store its grants, with the `scope` session, project or user")
	cmd.Flags().Lookup("always").NoOptDefVal = string(api.ScopeProject)
	_ = cmd.RegisterFlagCompletionFunc("always", completeScopes)
	return cmd
}

func denyCommand() *cobra.Command {
	var message string
	cmd := answerCommand("deny ID", "Deny a pending request", func() (api.Answer, error) { return api.Answer{Message: message}, nil })
	cmd.Example = "  tyba deny 7 -m 'use the staging database'"
	cmd.Flags().StringVarP(&message, "message", "m", "", "tell the agent this `text`")
	return cmd
}

func answerCommand(use, short string, readAnswer func() (api.Answer, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, GroupID: groupAnswer, Args: cobra.ExactArgs(1)}
	connect := addConnector(cmd)
	cmd.ValidArgsFunction = completeRequests(connect)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		answer, err := readAnswer()
		if err != nil {
			return usageError{err}
		}
		answer.Via = "cli"
		return connect.withOwner(cmd.Context(), args[0], func(client api.Client) error {
			request, err := findRequest(cmd.Context(), client, api.RequestID(args[0]))
			if err != nil {
				return err
			}
			if err := client.Answer(cmd.Context(), request.Session, request.ID, answer); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), describeAnswer(request, answer))
			return nil
		})
	}
	return cmd
}

func findRequest(ctx context.Context, client api.Client, id api.RequestID) (api.Request, error) {
	snapshot, err := client.Snapshot(ctx)
	if err != nil {
		return api.Request{}, err
	}
	if id, err = remote.Resolve(ctx, client, snapshot, id); err != nil {
		return api.Request{}, err
	}
	found := slices.DeleteFunc(slices.Clone(snapshot.Pending), func(r api.Request) bool { return r.ID != id })
	switch len(found) {
	case 0:
		return api.Request{}, api.NotPending(ctx, client, id)
	case 1:
		return found[0], nil
	}
	return api.Request{}, fmt.Errorf("sessions %s and %s use different databases, and both have a request %s\nanswer it in the inbox: `tyba`",
		found[0].Session, found[1].Session, id)
}

func describeAnswer(r api.Request, answer api.Answer) string {
	call := display.Clip(callLine(r.Tool, r.Summary), 200)
	if r.Host != "" {
		call = "on " + r.Host + ": " + call
	}
	switch {
	case !answer.Allow:
		return "denied " + call
	case answer.Always != "":
		return fmt.Sprintf("allowed %s\ngranted for the %s: %s", call, answer.Always, display.Line(grant.Join(r.Grants)))
	}
	return "allowed " + call
}

package cli

import (
	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/display"
)

func completeScopes(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []string{string(api.ScopeSession), string(api.ScopeProject), string(api.ScopeUser)}, cobra.ShellCompDirectiveNoFileComp
}

// completeRequests offers the ids of pending requests as the first argument.
func completeRequests(connect *connector) cobra.CompletionFunc {
	return completeLive(connect, func(snapshot api.Snapshot, offer func(id, description string)) {
		for _, r := range snapshot.Pending {
			offer(string(r.ID), r.Risk.String()+" "+r.Summary)
		}
	})
}

// completeSessions offers the ids of running sessions as the first argument.
func completeSessions(connect *connector) cobra.CompletionFunc {
	return completeLive(connect, func(snapshot api.Snapshot, offer func(id, description string)) {
		for _, s := range snapshot.Sessions {
			offer(string(s.ID), s.Agent+" in "+s.Project)
		}
	})
}

func completeLive(connect *connector, list func(api.Snapshot, func(id, description string))) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		snapshot, err := connect.snapshot(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		list(snapshot, func(id, description string) {
			offers = append(offers, cobra.CompletionWithDesc(display.Line(id), display.Line(display.Clip(description, 80))))
		})
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

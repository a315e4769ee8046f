package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"tyba/internal/notify"
	"tyba/internal/tui/inbox"
)

func inboxCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Watch and answer all sessions on one screen",
		Long: `Show all sessions, the requests that wait, the history and the grants. "tyba" alone does the same.
Press ? there for the keys. Closing the inbox harms nothing: sessions go on, and requests keep waiting.`,
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	connect := addConnector(app, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !app.onTerminal() || app.getenv("TERM") == "dumb" {
			return errors.New("the inbox needs a terminal that can show a full screen\n" +
				"without one, use `tyba status`, `tyba pending`, `tyba approve` and `tyba deny`")
		}
		// Sessions that wait must stay answerable while a typo in the settings is mended.
		settings, problem := app.settings()
		local, err := app.registry()
		if err != nil {
			return err
		}
		_, refusal := local.Person()
		client, err := connect.client(cmd.Context())
		if err != nil {
			return err
		}
		return inbox.Run(cmd.Context(), client, inbox.Options{
			Language: app.language(), Problem: problem, Refusal: refusal,
			Outlets: notify.OutletsFor(settings.Notify), Notices: notify.OptionsFor(settings.Notify, app.language()),
		})
	}
	return cmd
}

package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/control"
	"tyba/internal/lang"
	"tyba/internal/tui/inbox"
)

func init() { register(inboxCommand) }

func inboxCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Watch and answer all sessions on one screen",
		Long: `Show all sessions, the requests that wait, the history and the grants. "tyba" alone does the same.
Press ? there for the keys. Closing the inbox harms nothing: sessions go on, and requests keep waiting.`,
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	connect := addConnector(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !onTerminal() || os.Getenv("TERM") == "dumb" {
			return errors.New("the inbox needs a terminal that can show a full screen\n" +
				"without one, use `tyba status`, `tyba pending`, `tyba approve` and `tyba deny`")
		}
		// Sessions that wait must stay answerable while a typo in the settings is mended.
		settings, problem := loadSettings()
		options := inbox.Options{Language: lang.Choose(settings.Language, os.Getenv), Problem: problem, Outlets: outlets(settings.Notify)}
		options.Notices = noticeOptions(settings.Notify, options.Language, nil)
		if err := withLocal(cmd.Context(), func(local *control.Local) error {
			options.Refusal = local.RequirePerson()
			return nil
		}); err != nil {
			return err
		}
		return connect.with(cmd.Context(), func(client api.Client) error { return inbox.Run(cmd.Context(), client, options) })
	}
	return cmd
}

package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/api"
	"tyba/internal/safefile"
)

func init() { register(sendCommand) }

func sendCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "send SESSION TEXT...",
		Short: "Type a prompt into a session",
		Long: `Paste a prompt into a session's agent and press Enter. It may have several lines; other control
characters are removed. With - for TEXT, it is read from standard input.`,
		Example: `  tyba send s3 'now run the tests'
  tyba send s3 - < review.md`,
		GroupID: groupAnswer,
		Args:    cobra.MinimumNArgs(2),
	}
	connect := addConnector(cmd)
	cmd.ValidArgsFunction = completeSessions(connect)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text := strings.Join(args[1:], " ")
		if text == "-" {
			var err error
			if text, err = readPrompt(cmd.InOrStdin()); err != nil {
				return err
			}
		}
		return connect.withSession(cmd.Context(), args[0], func(client api.Client) error {
			return client.Send(cmd.Context(), api.SessionID(args[0]), text)
		})
	}
	return cmd
}

func readPrompt(r io.Reader) (string, error) {
	// More than the limit in any encoding, so that a longer prompt is refused and not cut.
	input, err := io.ReadAll(io.LimitReader(r, 3*api.MaxText))
	if err == nil {
		input, err = safefile.Decode(input)
	}
	return string(input), err
}

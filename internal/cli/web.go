package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"tyba/internal/notify"
	"tyba/internal/web"
)

func webCommand(app *app) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "web",
		Short: "Watch and answer all sessions in a browser",
		Long: `Serve the inbox on 127.0.0.1 and print its link. The link holds a secret that lets whoever has it
answer for you until this command ends, so open it yourself, and keep it from files and agents.
Ending the command harms nothing: sessions go on, and requests keep waiting.`,
		Example: `  tyba web
  tyba web --host devbox
  tyba web --port 8922    # and on a phone: ssh -N -L 8922:127.0.0.1:8922 laptop`,
		GroupID: groupAnswer,
		Args:    cobra.NoArgs,
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `port`, and not on any that is free")
	_ = cmd.RegisterFlagCompletionFunc("port", cobra.NoFileCompletions)
	connect := addConnector(app, cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		local, err := app.registry()
		if err != nil {
			return err
		}
		if _, err := local.Person(); err != nil {
			return err
		}
		site, err := web.Listen(port)
		if err != nil {
			return fmt.Errorf("%w\nchoose another port, or leave out --port for any that is free", err)
		}
		defer site.Close()
		if err := printLink(app.streams, site.URL()); err != nil {
			return err
		}
		// Sessions that wait must stay answerable while a typo in the settings is mended.
		settings, err := app.settings()
		if err != nil {
			app.Tell("%v", err)
		}
		client, err := connect.client(ctx)
		if err != nil {
			return err
		}
		return site.Serve(ctx, client, notify.OptionsFor(settings.Notify, app.language()))
	}
	return cmd
}

// printLink opens no browser, since the secret would be in that program's command line.
func printLink(s streams, link string) error {
	if _, err := fmt.Fprintln(s.out, link); err != nil {
		return err
	}
	if isRegularFile(s.out) {
		s.Tell("the link went to a file, and an agent that reads it there can answer its own requests\nrun `tyba web` in a terminal")
	} else {
		s.Tell("open this link in your browser; whoever has it can answer for you, until Ctrl-C")
	}
	return nil
}

func isRegularFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

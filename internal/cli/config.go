package cli

import (
	"fmt"
	"os"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"tyba/internal/config"
	"tyba/internal/display"
)

type configReport struct {
	Path     string        `json:"path"`
	Exists   bool          `json:"exists"`
	Settings config.Config `json:"settings"`
}

func configCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Show where your settings are, and their effective values",
		Long:    "Show where your settings are, and their effective values. The output is a valid config.toml to start from.",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := app.settings()
			if err != nil {
				return err
			}
			settings.Language = string(app.language())
			_, err = os.Stat(config.Path())
			report := configReport{Path: config.Path(), Exists: err == nil, Settings: settings}
			if asJSON {
				return printJSON(app.out, report)
			}
			values, err := toml.Marshal(settings)
			if err != nil {
				return err
			}
			heading := report.Path
			if !report.Exists {
				heading += " (there is no such file, so these are the defaults)"
			}
			_, err = fmt.Fprintf(app.out, "# %s\n\n%s", display.Line(heading), display.Text(string(values)))
			return err
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

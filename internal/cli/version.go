package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tyba/internal/control"
)

// release is set by the linker in a release's binaries.
var release string

// version returns the release, or else what Go recorded of the checkout that was built.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(release, "(devel)")
}

type build struct {
	Version string `json:"version"`
	// Protocol is what two machines must share for --host.
	Protocol int    `json:"protocol"`
	Go       string `json:"go"`
	OS       string `json:"os"`
	Arch     string `json:"arch"`
}

func thisBuild() build {
	return build{Version: version(), Protocol: control.Version, Go: runtime.Version(), OS: runtime.GOOS, Arch: runtime.GOARCH}
}

func (b build) String() string {
	return fmt.Sprintf("tyba %s (protocol %d, %s, %s/%s)", b.Version, b.Protocol, b.Go, b.OS, b.Arch)
}

func versionCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print tyba's version",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asJSON {
				return printJSON(app.out, thisBuild())
			}
			_, err := fmt.Fprintln(app.out, thisBuild())
			return err
		},
	}
	addJSONFlag(cmd, &asJSON)
	return cmd
}

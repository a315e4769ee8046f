package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// launchFlags are the flags that come before an agent's name.
type launchFlags struct {
	wait   time.Duration
	grants []string
	noCard bool
	jail   bool
}

func addLaunchFlags(flags *pflag.FlagSet) {
	flags.Duration("wait", 0, "deny what nobody answers within this `time`, such as 10m (default 24h)")
	flags.StringArray("grant", nil, "hold the grant `NAME` for this session (repeatable)")
	flags.Bool("no-card", false, "leave the terminal to the agent; answer from the inbox")
	flags.Bool("jail", false, "confine the agent with bubblewrap (Linux)")
}

func readLaunchFlags(cmd *cobra.Command) (f launchFlags, err error) {
	flags := cmd.Root().Flags()
	var errs [4]error
	f.wait, errs[0] = flags.GetDuration("wait")
	f.grants, errs[1] = flags.GetStringArray("grant")
	f.noCard, errs[2] = flags.GetBool("no-card")
	f.jail, errs[3] = flags.GetBool("jail")
	if f.wait < 0 {
		return f, usagef("--wait cannot be negative")
	}
	if flags.Changed("wait") {
		f.wait = max(f.wait, time.Nanosecond) // to the gate, zero means no limit
	}
	return f, errors.Join(errs[:]...)
}

const launchesAnnotation = "launches"

// launching marks a command as one that starts a gated session.
func launching(cmd *cobra.Command) *cobra.Command {
	cmd.GroupID, cmd.Annotations = groupStart, map[string]string{launchesAnnotation: "true"}
	cmd.DisableFlagsInUseLine = true // they come before its name
	return cmd
}

// checkLaunchFlags keeps a flag such as --jail from being silently ignored.
func checkLaunchFlags(cmd *cobra.Command) (err error) {
	if cmd.HasParent() && cmd.Annotations[launchesAnnotation] == "" {
		cmd.Root().Flags().Visit(func(flag *pflag.Flag) {
			err = usagef("--%s is for starting a session, not for `%s`", flag.Name, cmd.CommandPath())
		})
	}
	return err
}

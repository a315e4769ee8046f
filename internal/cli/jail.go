package cli

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/control"
	"tyba/internal/jail"
	"tyba/internal/lang"
	"tyba/internal/session"
)

func init() { register(jailCommand) }

func jailCommand() *cobra.Command {
	var agentName string
	var list bool
	cmd := &cobra.Command{
		Use:   "jail [flags] -- COMMAND [ARGS…]",
		Short: "Run a command in the jail, to find out why it fails there",
		Long: `Run a command with the files and variables that a jailed agent would have in this directory.
There is no gate. The exit code is the command's.`,
		Example: `  tyba jail -- npm test
  tyba jail --agent codex -- bash
  tyba jail --list`,
		GroupID: groupManage,
		RunE: func(cmd *cobra.Command, args []string) error {
			if list == (len(args) > 0) {
				return usagef("give either a command, as in `tyba jail -- npm test`, or --list")
			}
			return withLocal(cmd.Context(), func(local *control.Local) (err error) {
				j, program, err := jailWithoutSession(cmd, local, agentName)
				if err != nil {
					return err
				}
				defer func() { err = errors.Join(err, j.Close()) }()
				inside, err := j.Enclose(agent.Launch{Program: program, Invocation: agent.Invocation{Batch: true}})
				if err != nil {
					return err
				}
				if list {
					return printPlaces(cmd.OutOrStdout(), j.Places())
				}
				inside.Path = args[0]
				code, err := session.RunJailed(j, inside.Command(cmd.Context(), args[1:]...), func(cause lang.Phrase) { tell("%s", cause) })
				return exitAs(code, err)
			})
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&agentName, "agent", "", "show this `agent`'s files (default: your config's default agent)")
	cmd.Flags().BoolVar(&list, "list", false, "list what the jail has, and run nothing")
	return cmd
}

// jailWithoutSession returns the jail that an agent would get here, and that agent's surroundings.
func jailWithoutSession(cmd *cobra.Command, local *control.Local, agentName string) (*jail.Jail, agent.Program, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, agent.Program{}, err
	}
	l, err := newLaunch(cmd, nil, agent.Program{Dir: dir, Env: os.Environ()}, agent.Invocation{Batch: true})
	if err != nil {
		return nil, agent.Program{}, err
	}
	agentName = cmp.Or(agentName, l.settings.Agent.Default)
	if l.agent, l.local = agents.Named(agentName), local; l.agent == nil {
		return nil, agent.Program{}, usagef("there is no agent %q; use claude or codex", agentName)
	}
	l.program.Path, _ = agent.Find(l.agent) // a command can be tried without one
	if err := cmp.Or(l.consent(cmd.Context()), l.chooseEnvironment(cmd.Context())); err != nil {
		return nil, agent.Program{}, err
	}
	j, err := l.newJail(cmd.Context())
	return j, l.program, err
}

func printPlaces(w io.Writer, places []jail.Place) error {
	var rows [][]string
	for _, place := range places {
		rows = append(rows, []string{place.Access, place.Path})
	}
	return printTable(w, []string{"ACCESS", "PATH"}, rows)
}

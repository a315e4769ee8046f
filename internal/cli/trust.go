package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tyba/internal/agent/agents"
	"tyba/internal/consent"
	"tyba/internal/control"
	"tyba/internal/display"
	"tyba/internal/environ"
	"tyba/internal/project"
)

func init() { register(trustCommand, untrustCommand) }

func trustCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Consent to this repository's .tyba/config.toml",
		Long: `Show what this repository's .tyba/config.toml would do, and consent to it. It can choose the default agent
and pass variables to agents, and nothing else. Consent is for these exact bytes: any edit asks again.`,
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, _ []string, local *control.Local, here project.Project) error {
			if err := local.RequirePerson(); err != nil {
				return err
			}
			file, err := consent.Read(local.Store(), here)
			if errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("there is nothing to trust: %s has no .tyba/config.toml", here.Root)
			}
			if err != nil {
				return err
			}
			tellAll(file.Warnings)
			describeFile(cmd.OutOrStdout(), file)
			if file.State == consent.Trusted {
				tell("it is trusted already")
				return nil
			}
			if err := requireYes(yes, trustQuestion, "it is not trusted"); err != nil {
				return err
			}
			if err := file.Answer(local.Store(), true); err != nil {
				return err
			}
			tell("it is trusted until it changes; `tyba untrust` takes that back")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "consent without asking")
	return cmd
}

func untrustCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "untrust",
		Short:   "Take back consent to this repository's .tyba/config.toml",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: inProject(func(_ *cobra.Command, _ []string, local *control.Local, here project.Project) error {
			if err := local.RequirePerson(); err != nil {
				return err
			}
			if err := local.Store().ForgetConsents(here); err != nil {
				return err
			}
			tell("no .tyba/config.toml is trusted in %s or its worktrees; running sessions keep what they were given", here.Root)
			return nil
		}),
	}
}

const trustQuestion = "Trust this file?"

// describeFile shows a file, or what has changed in it, and says in plain words what it would do.
// That comes last, where no long file can scroll it away.
func describeFile(w io.Writer, file consent.File) {
	heading, shown := "has settings for tyba:", file.Text
	if diff, trustedBefore := file.Changes(); trustedBefore && file.State != consent.Trusted {
		heading, shown = "has changed since you trusted it:", diff
		if diff == "" {
			heading = "has changed since you trusted it, but only in its line endings or encoding."
		}
	}
	fmt.Fprintln(w, display.Line(file.Path), heading)
	for line := range strings.Lines(shown) {
		fmt.Fprintln(w, "  │", display.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	fmt.Fprintf(w, "This version (SHA-256 %.12s…) would:\n", file.Hash)
	for _, effect := range fileEffects(file) {
		fmt.Fprintln(w, "  -", strings.ReplaceAll(effect, "\n", "\n      "))
	}
}

func fileEffects(file consent.File) (effects []string) {
	if !file.Decides() {
		return []string{"change nothing"}
	}
	if file.Agent.Default != "" {
		effects = append(effects, "make `tyba run` start "+agents.Named(file.Agent.Default).Title())
	}
	allow := file.Agent.Env.Allow
	if len(allow) == 0 {
		return effects
	}
	effects = append(effects, "give agents, and every command that they run, these variables of yours:\n"+wrapNames(allow))
	passed, _ := environ.Policy{environ.FromRepository("", allow)}.Filter(os.Environ())
	if _, added := environ.Base().Filter(passed); len(added) > 0 && wrapNames(added) != wrapNames(allow) {
		effects = append(effects, "in this terminal, that adds:\n"+wrapNames(added))
	}
	return effects
}

// Command manual writes tyba's man pages and shell completions below a prefix such as /usr/share.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"tyba/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./scripts/manual DIR")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(share string) error {
	root := cli.Root()
	root.DisableAutoGenTag = true
	describe(root)
	root.Long += overview(root)
	for dir, generate := range map[string]func(dir string) error{
		"man/man1": func(dir string) error {
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "tyba", Manual: "tyba manual"}, dir)
		},
		"bash-completion/completions": func(dir string) error { return root.GenBashCompletionFileV2(filepath.Join(dir, "tyba"), true) },
		"zsh/site-functions":          func(dir string) error { return root.GenZshCompletionFile(filepath.Join(dir, "_tyba")) },
		"fish/vendor_completions.d":   func(dir string) error { return root.GenFishCompletionFile(filepath.Join(dir, "tyba.fish"), true) },
	} {
		dir = filepath.Join(share, dir)
		if err := errors.Join(os.MkdirAll(dir, 0o755), generate(dir)); err != nil {
			return err
		}
	}
	return nil
}

// describe turns the help of each command, which is plain text, into the Markdown that pages are made from.
func describe(cmd *cobra.Command) {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`).Replace
	var options strings.Builder
	// cobra would list a flag as --grant=[], so it is left none to list.
	cmd.InitDefaultHelpFlag()
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" {
			value, usage := pflag.UnquoteUsage(flag)
			fmt.Fprintf(&options, "\n%s\n: %s\n", spell(flag, value), escape(usage))
		}
		flag.Hidden = true
	})
	cmd.Long = escape(cmp.Or(cmd.Long, cmd.Short+"."))
	if options.Len() > 0 {
		cmd.Long += "\n\n# OPTIONS\n" + options.String()
	}
	for _, sub := range cmd.Commands() {
		describe(sub)
	}
}

func spell(flag *pflag.Flag, value string) string {
	name := "**--" + flag.Name + "**"
	if flag.Shorthand != "" {
		name = "**-" + flag.Shorthand + "**, " + name
	}
	switch {
	case value == "":
		return name
	case flag.NoOptDefVal != "":
		return name + "[=_" + value + "_]"
	}
	return name + " _" + value + "_"
}

// overview returns the sections that only tyba(1) has.
func overview(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString("\n\n# COMMANDS\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n### %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				fmt.Fprintf(&page, "\n**tyba-%s**(1)\n: %s\n", cmd.Name(), cmd.Short)
			}
		}
	}
	return page.String() + `
# FILES

**$XDG_CONFIG_HOME/tyba/config.toml**
: Your settings.

**$XDG_STATE_HOME/tyba/tyba.db**
: The history, grants and consents.

**$XDG_RUNTIME_DIR/tyba**
: The channels of running sessions.

**.tyba/config.toml**
: A repository's settings, which count once you trust them.

# EXIT STATUS

0 when done, 1 on a failure and 2 on wrong usage. A session exits with its agent's code.
`
}

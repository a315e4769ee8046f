package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/agent/agents"
	"tyba/internal/control"
	"tyba/internal/environ"
	"tyba/internal/project"
	"tyba/internal/store"
)

func init() { register(envCommand) }

// A variable is a line of `tyba env`. It has no value.
type variable struct {
	Name string `json:"name"`
	// Agents are those that get it.
	Agents []string `json:"agents"`
	Why    string   `json:"why"`
}

func envCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "env",
		Short:   "List which variables agents get in this project, and why",
		Long:    "List which variables of this environment agents get in this project, and why. Values are never shown.",
		Example: "  tyba env allow DATABASE_URL 'STRIPE_*'\n  tyba env allow --user GH_TOKEN\n  tyba env revoke DATABASE_URL",
		GroupID: groupManage,
		Args:    cobra.NoArgs,
		RunE: inProject(func(cmd *cobra.Command, _ []string, local *control.Local, here project.Project) error {
			settings, err := loadSettings()
			if err != nil {
				return err
			}
			file := readRepository(local, here)
			tellIfIgnored(file)
			shared, err := sharedPolicy(local.Store(), here, settings.Agent.Env, file.Decided().Env)
			if err != nil {
				return err
			}
			variables := explainVariables(shared, agent.Program{Dir: here.Root, Env: os.Environ()})
			if asJSON {
				return printJSON(cmd.OutOrStdout(), variables)
			}
			return printVariables(cmd.OutOrStdout(), variables, shared[len(environ.Base()):])
		}),
	}
	addJSONFlag(cmd, &asJSON)
	cmd.AddCommand(envAllowCommand(), envRevokeCommand())
	return cmd
}

func explainVariables(shared environ.Policy, program agent.Program) []variable {
	names := environ.Names(program.Env)
	variables := make([]variable, len(names))
	for i, name := range names {
		variables[i] = variable{Name: name, Agents: []string{}, Why: "not on any list"}
		if environ.Reserved(name) {
			variables[i].Why = environ.WhyReserved
		}
	}
	for _, a := range agents.All() {
		policy := slices.Concat(shared, environ.Policy{ownRule(a, program, nil)})
		for i, v := range variables {
			if why, passes := policy.Why(v.Name); passes {
				variables[i].Agents, variables[i].Why = append(variables[i].Agents, a.Name()), why
			}
		}
	}
	return variables
}

// printVariables lists what passes, then what does not. Added are the rules beyond the base list,
// whose patterns are shown even if nothing matches them now, so that none is forgotten.
func printVariables(w io.Writer, variables []variable, added environ.Policy) error {
	var passed, withheld [][]string
	for _, v := range variables {
		switch len(v.Agents) {
		case 0:
			withheld = append(withheld, []string{v.Name, "withheld", v.Why})
		case len(agents.All()):
			passed = append(passed, []string{v.Name, "passed", v.Why})
		default:
			passed = append(passed, []string{v.Name, environ.Join(v.Agents) + " only", v.Why})
		}
	}
	for _, rule := range added {
		for _, pattern := range rule.Patterns {
			if !slices.ContainsFunc(variables, func(v variable) bool { return pattern.Matches(v.Name) }) {
				passed = append(passed, []string{string(pattern), "not set", rule.Why})
			}
		}
	}
	return printTable(w, []string{"NAME", "STATE", "WHY"}, append(passed, withheld...))
}

func envAllowCommand() *cobra.Command {
	var everywhere bool
	cmd := &cobra.Command{
		Use:   "allow NAME…",
		Short: "Pass variables to agents in this project; globs such as 'AWS_*' work",
		Args:  cobra.MinimumNArgs(1),
		RunE: changingVariables(func(db *store.Store, here project.Project, patterns []environ.Pattern) error {
			owner, where := here.Key(), here.Key()
			if everywhere {
				owner, where = store.EveryProject, "every project"
			}
			if err := db.AllowVariables(owner, patterns); err != nil {
				return err
			}
			tell("from their next launch, agents in %s get %s", where, environ.Join(patterns))
			return nil
		}),
		ValidArgsFunction: cobra.FixedCompletions(environ.Names(os.Environ()), cobra.ShellCompDirectiveNoFileComp),
	}
	cmd.Flags().BoolVar(&everywhere, "user", false, "pass them in every project")
	return cmd
}

func envRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME…",
		Short: "Take back names or globs that you have allowed",
		Args:  cobra.MinimumNArgs(1),
		RunE: changingVariables(func(db *store.Store, here project.Project, patterns []environ.Pattern) error {
			for _, pattern := range patterns {
				found, err := db.RevokeVariable(here.Key(), pattern)
				if err != nil {
					return err
				}
				if !found {
					return fmt.Errorf("you have not allowed %s here with `tyba env allow`\n`tyba env` shows why each variable passes", pattern)
				}
				tell("%s is no longer allowed", pattern)
			}
			return nil
		}),
	}
}

// changingVariables makes a command whose arguments are patterns, and which only a person may run.
func changingVariables(change func(*store.Store, project.Project, []environ.Pattern) error) func(*cobra.Command, []string) error {
	return inProject(func(_ *cobra.Command, args []string, local *control.Local, here project.Project) error {
		if err := local.RequirePerson(); err != nil {
			return err
		}
		patterns, err := parsePatterns(args)
		if err != nil {
			return usageError{err}
		}
		return change(local.Store(), here, patterns)
	})
}

func parsePatterns(texts []string) (patterns []environ.Pattern, err error) {
	for _, text := range texts {
		pattern, err := environ.ParsePattern(text)
		if err != nil {
			return nil, err
		}
		if environ.Reserved(string(pattern)) {
			return nil, fmt.Errorf("%s can never be passed: %s", pattern, environ.WhyReserved)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

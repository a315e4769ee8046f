package program

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
)

func evaluator(t *testing.T) func(command string) []effect.Effect {
	places := place.NewMap(place.Config{Dir: t.TempDir()})
	return func(command string) []effect.Effect {
		var effects []effect.Effect
		Evaluate(command, places.Dir, places.View(), func(e effect.Effect) { effects = append(effects, e) }, func(Command) {})
		return effects
	}
}

// A rule that forgets to look at its flags would make them all green.
func TestNoProgramPassesAnUnknownFlag(t *testing.T) {
	const onlyText = "true false sleep echo printf expr yes factor seq tr basename dirname"
	evaluate := evaluator(t)
	for name := range programs() {
		asks := slices.ContainsFunc(evaluate(name+" --unheard-of x"), func(e effect.Effect) bool { return e.Kind > effect.Inspect })
		if asks == among(name, onlyText) {
			t.Errorf("%s asks about an unknown flag: %t", name, asks)
		}
	}
}

func TestEveryRuleSurvivesOddArguments(t *testing.T) {
	evaluate, random := evaluator(t), rand.New(rand.NewPCG(1, 2))
	words := strings.Fields(`'' - -- . / a=b $X $$ $(ls) -c -e -f -i -m -x -C --help run exec install config add get list x test push api`)
	for _, name := range slices.Sorted(maps.Keys(programs())) {
		for round := range 10 {
			command := []string{name}
			for range round % 5 {
				command = append(command, words[random.IntN(len(words))])
			}
			if len(evaluate(strings.Join(command, " "))) == 0 {
				t.Errorf("%s has no effect", command)
			}
		}
	}
}

// Package grant lists the programs whose subcommands share a grant. One that it lacks would ask every time.
func TestQueriesAndInstallsHaveTheirGrants(t *testing.T) {
	evaluate := evaluator(t)
	subcommands := []string{"", "list", "ls", "status", "info", "install", "add x", "-l", "-Q", "-p", "t", "get x", "show", "cache dir", "cache list",
		"env list", "self version", "install --list", "pip list", "pip install x", "pr view", "config current-context", "-c 'select 1'", "-e 'select 1'"}
	for name := range programs() {
		for _, subcommand := range subcommands {
			for _, e := range evaluate(name + " " + subcommand) {
				if (e.Kind == effect.Query || e.Kind == effect.Dependencies) && e.Grant.IsZero() {
					t.Errorf("`%s %s` has no grant: add its program to the lists in package grant", name, subcommand)
				}
			}
		}
	}
}

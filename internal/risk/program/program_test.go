package program

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/place"
	"tyba/internal/risk/shell"
)

func evaluator(t *testing.T) func(command string) []effect.Effect {
	places := place.NewMap(place.Config{Dir: t.TempDir()})
	return func(command string) []effect.Effect {
		return shell.Evaluate(command, places.Dir, places.View(), Evaluator(nil))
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

package sensitive

import (
	"slices"
	"strings"
	"testing"

	"tyba/internal/paths"
)

func TestASandboxLocksEveryPolicyFile(t *testing.T) {
	for _, file := range policyFiles() {
		locks := func(p PolicyPath) bool { return paths.Under(file, p.Name) && !strings.Contains(p.Name, "*") }
		if locked := slices.ContainsFunc(PolicyPaths(), locks); locked != (file != ".git") {
			t.Errorf("%s is locked: %t", file, locked)
		}
	}
	for _, name := range agentPolicy() {
		if !slices.Contains(PolicyPaths(), PolicyPath{Name: name, Reserved: true}) {
			t.Errorf("%s is not reserved", name)
		}
	}
}

package importer

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/config"
	"tyba/internal/grant"
	"tyba/internal/testkit"
)

func TestRulesOnToolsNeverGrow(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	options := config.Config{}.RiskOptions(filepath.Join(home, "app"), []string{"HOME=" + home, "CLAUDE_CONFIG_DIR=" + home}, config.Restrictions{})
	for rule, want := range map[string]string{
		"WebFetch(domain:go.dev)": "fetch go.dev",
		"WebFetch()":              "host by host",
		"Edit()":                  "edit",
		"Edit(docs/**)":           "whole project",
		"Read(~/notes/**)":        "read ~/notes",
		"Read(~/.ssh/**)":         "holds secrets",
		"Read(src/**)":            "",
		"Bash()":                  "arbitrary code",
		"mcp__github()":           "mcp__github",
		"TodoWrite":               "",
		"Skill(review:*)":         "tool Skill review",
		"Workflow":                "tool Workflow",
		"Artifact":                "judged by what it does",
	} {
		testkit.Write(t, filepath.Join(home, "settings.json"), fmt.Sprintf(`{"permissions":{"allow":[%q]}}`, rule))
		plan := NewPlan(options, nil)
		var names []grant.Grant
		for _, g := range plan.Grants {
			names = append(names, g.Name)
		}
		if len(plan.dropped) == 0 && grant.Join(names) != want ||
			len(plan.dropped) > 0 && (!strings.Contains(plan.dropped[0].Problem.Error(), want) || strings.Contains(rule, want)) {
			t.Errorf("%s: want %q, got\n%s", rule, want, plan)
		}
		if again := NewPlan(options, plan.Grants); len(again.Grants) > 0 {
			t.Errorf("%s is imported twice", rule)
		}
	}
}

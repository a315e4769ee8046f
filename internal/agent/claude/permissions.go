package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"tyba/internal/agent"
)

// Permissions implements [agent.Importer].
func (Agent) Permissions(p agent.Program, root string) (permissions []agent.Permission, err error) {
	for i, file := range settingsFiles(p, root) {
		rules, readErr := allowRules(file)
		if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, fmt.Errorf("%s: %w", file, readErr))
		}
		for _, rule := range rules {
			permission := parseRule(rule)
			permission.File, permission.ForProject = file, i > 0
			permissions = append(permissions, permission)
		}
	}
	return permissions, err
}

func allowRules(file string) ([]string, error) {
	data, err := readJSONFile(file)
	if err != nil {
		return nil, err
	}
	var settings struct {
		Permissions struct {
			Allow []string `json:"allow"`
		} `json:"permissions"`
	}
	err = json.Unmarshal(data, &settings)
	return settings.Permissions.Allow, err
}

// parseRule reads Tool or Tool(specifier).
func parseRule(rule string) agent.Permission {
	tool, specifier, _ := strings.Cut(strings.TrimSpace(rule), "(")
	specifier = strings.TrimSuffix(specifier, ")")
	if tool != "Bash" {
		return agent.Permission{Text: rule, Tool: tool, Specifier: specifier}
	}
	command := strings.TrimSuffix(strings.TrimSuffix(specifier, "*"), ":")
	words, err := shell.Fields(command, func(string) string { return "" })
	switch {
	case strings.TrimSpace(command) == "":
		return agent.Permission{Text: rule, Problem: errors.New("it allows arbitrary code")}
	case err != nil || len(words) == 0 || strings.ContainsAny(command, "*$`"):
		return agent.Permission{Text: rule, Problem: errors.New("it is not the plain beginning of one command")}
	}
	return agent.Permission{Text: rule, Prefix: words}
}

package risk

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// GrantsForPrefix returns the grants that stand for an agent's own rule allowing
// commands that begin with these words. None is broader than the rule, and a
// command that is green needs none. The error says why the rule cannot be kept.
func (c *Classifier) GrantsForPrefix(words []string) ([]Grant, error) {
	if len(words) == 0 {
		return nil, errArbitrary
	}
	grants, err := c.narrowest(words)
	if err != nil || len(grants) == 0 {
		return nil, err
	}
	names := " " + strings.ReplaceAll(JoinGrants(grants), ",", "") + " "
	for i, word := range words {
		if strings.Contains(names, " "+path.Clean(word)+" ") || strings.Contains(names, " "+word+" ") || i == 0 && !strings.Contains(word, "=") {
			continue
		}
		// Any other word is a limit that the grants would drop, unless it only spells the command, as in "python -m pytest".
		without, _ := c.narrowest(slices.Delete(slices.Clone(words), i, i+1))
		if slices.Equal(without, grants) || !slices.Contains([]string{"-m", "run", "exec", "x", "r"}, word) {
			return nil, fmt.Errorf("the nearest grant, %s, allows more than this rule", JoinGrants(grants))
		}
	}
	return grants, nil
}

// narrowest returns the narrowest grants for the commands that begin with these words.
func (c *Classifier) narrowest(words []string) (grants []Grant, err error) {
	bare, longer := c.classifyWords(words), c.classifyWords(append(slices.Clip(words), anyWord))
	if bare.Level() >= Red {
		return nil, neverGranted(bare)
	}
	if err := neverGranted(longer); err != nil {
		return nil, err
	}
	for _, f := range longer.Findings {
		name := string(cmp.Or(f.Member, f.Grant))
		stem, _, open := strings.Cut(name, anyWord)
		switch family, _ := Grant(name).split(); {
		case f.Level == Green:
		case open && (stem == "" || f.Rule == "run-package" || f.Rule == "run-script" || stem == "python -m "):
			return nil, errArbitrary
		case open:
			grants = append(grants, Grant(stem+"*"))
		case f.Rule == "dependencies" && f.Member == "":
			grants = append(append(grants, f.Grant), bare.Grants()...)
		case slices.Contains([]string{"edit", "delete", "read", "list", "work", "localhost"}, family):
			return nil, fmt.Errorf("the nearest grant, %s, allows more than this rule", name)
		default:
			grants = append(grants, Grant(name))
		}
	}
	slices.Sort(grants)
	return slices.Compact(grants), nil
}

// GrantsForTool does the same for a rule of Claude Code's about another tool,
// such as WebFetch(domain:go.dev), Read(~/notes/**), Edit or mcp__github.
func (c *Classifier) GrantsForTool(tool, specifier string) ([]Grant, error) {
	whole := slices.Contains([]string{"", "*", "**", "./**", "/**"}, specifier)
	var name string
	switch host, byDomain := strings.CutPrefix(specifier, "domain:"); {
	case slices.Contains([]string{"Edit", "Write", "MultiEdit"}, tool) && whole:
		name = "edit"
	case slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, tool):
		return nil, errors.New("the nearest grant, edit, is for the whole project and nothing outside it")
	case tool == "Read" || tool == "Glob" || tool == "Grep":
		// Claude Code writes absolute paths with two slashes, and the project's with one or none.
		if !strings.HasPrefix(specifier, "//") && !strings.HasPrefix(specifier, "~") && !strings.HasPrefix(specifier, "..") {
			return nil, nil
		}
		name = "read " + strings.TrimSuffix(strings.TrimPrefix(specifier, "/"), "/**")
	case tool == "WebFetch" && byDomain:
		name = "fetch " + host
	case tool == "WebFetch":
		return nil, errors.New("web pages are granted host by host")
	case tool == "WebSearch":
		name = "web"
	case tool == "Bash" || tool == "Monitor" || tool == "PowerShell":
		return nil, errArbitrary
	case tool == "Skill" && !whole:
		name = "tool Skill " + strings.TrimRight(specifier, ":* ")
	case c.Classify(Call{Tool: tool}).Level() == Green:
		return nil, nil
	case !whole:
		return nil, errors.New("the nearest grant is for the whole tool, which allows more than this rule")
	case strings.HasPrefix(tool, "mcp__"):
		name = tool
	default:
		name = "tool " + tool
	}
	grant, err := c.parseGrant(Grant(name))
	if err != nil {
		return nil, err
	}
	return []Grant{grant}, nil
}

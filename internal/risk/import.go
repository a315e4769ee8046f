package risk

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"tyba/internal/api"
	"tyba/internal/grant"
)

// GrantsForPrefix returns the grants that stand for an agent's own rule allowing
// commands that begin with these words. None is broader than the rule, and a
// command that is green needs none. The error says why the rule cannot be kept.
func (c *Classifier) GrantsForPrefix(words []string) ([]grant.Grant, error) {
	if len(words) == 0 {
		return nil, errArbitrary
	}
	grants, err := c.narrowest(words)
	if err != nil || len(grants) == 0 {
		return nil, err
	}
	names := " " + strings.ReplaceAll(grant.Join(grants), ",", "") + " "
	for i, word := range words {
		named := strings.Contains(names, " "+path.Clean(word)+" ") || strings.Contains(names, " "+word+" ")
		if named || i == 0 && !strings.Contains(word, "=") {
			continue
		}
		// Any other word is a limit that the grants would drop, unless it only spells the command, as in "python -m pytest".
		without, _ := c.narrowest(slices.Delete(slices.Clone(words), i, i+1))
		if slices.Equal(without, grants) || !slices.Contains([]string{"-m", "run", "exec", "x", "r"}, word) {
			return nil, fmt.Errorf("the nearest grant, %s, allows more than this rule", grant.Join(grants))
		}
	}
	return grants, nil
}

// forAnyProgram are the grants that a rule about one program must not bring, since they allow others as well.
var forAnyProgram = []grant.Kind{
	grant.Edit, grant.EditTemp, grant.EditCI, grant.Delete, grant.Read, grant.List, grant.ListSecrets,
	grant.Work, grant.WorkTemp, grant.Localhost,
}

// narrowest returns the narrowest grants for the commands that begin with these words.
func (c *Classifier) narrowest(words []string) (grants []grant.Grant, err error) {
	bare, longer := c.classifyWords(words), c.classifyWords(append(slices.Clip(words), anyWord))
	if bare.Level() >= api.Red {
		return nil, neverGranted(bare)
	}
	if err := neverGranted(longer); err != nil {
		return nil, err
	}
	for _, f := range longer.Findings {
		g := cmp.Or(f.Member, f.Grant)
		stem, _, open := strings.Cut(g.String(), anyWord)
		switch {
		case f.Level == api.Green:
		case open && (stem == "" || f.Rule == "run-package" || f.Rule == "run-script" || stem == "python -m "):
			return nil, errArbitrary
		case open:
			grants = append(grants, grant.Parse(stem+"*"))
		case f.Rule == "dependencies" && f.Member.IsZero():
			grants = append(append(grants, f.Grant), bare.Grants()...)
		case slices.Contains(forAnyProgram, g.Kind()):
			return nil, fmt.Errorf("the nearest grant, %s, allows more than this rule", g)
		default:
			grants = append(grants, g)
		}
	}
	return grant.Sorted(grants), nil
}

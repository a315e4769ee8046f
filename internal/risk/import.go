package risk

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/risk/address"
)

// GrantsForPrefix returns the grants that stand for an agent's own rule allowing
// commands that begin with these words. None is broader than the rule, and a
// command that is green needs none. The error says why the rule cannot be kept.
func (c *Classifier) GrantsForPrefix(words []string) ([]grant.Grant, error) {
	if len(words) == 0 {
		return nil, errArbitrary
	}
	grants, err := c.narrowest(words)
	if err != nil {
		return nil, err
	}
	return namedBy(words, grants)
}

// GrantsForCommand is [Classifier.GrantsForPrefix] for a rule that allows just one command. Only a grant of that command's name stands for it.
func (c *Classifier) GrantsForCommand(words []string) (grants []grant.Grant, err error) {
	verdict := c.classifyWords(words)
	if err := neverGranted(verdict); err != nil {
		return nil, err
	}
	for _, f := range verdict.Findings {
		g := cmp.Or(f.Member, f.Grant)
		switch {
		case f.Level == api.Green:
		case slices.Contains(forAnyProgram, g.Kind()) || g.Kind() == grant.Query:
			return nil, errBroader(g)
		default:
			grants = append(grants, g)
		}
	}
	return namedBy(words, grant.Sorted(grants))
}

func errBroader(grants ...grant.Grant) error {
	return fmt.Errorf("the nearest grant, %s, allows more than this rule", grant.Join(grants))
}

// namedBy returns the grants unless one of the words is a limit that their names would drop.
func namedBy(words []string, grants []grant.Grant) ([]grant.Grant, error) {
	if len(grants) == 0 {
		return nil, nil
	}
	names := strings.Fields(strings.ReplaceAll(grant.Join(grants), ",", ""))
	isNamed := func(word string) bool {
		return slices.Contains(names, word) || slices.Contains(names, path.Clean(word))
	}
	for i, word := range words {
		// Some words only spell a command that is named after them, as in "python -m pytest" and "npm run test".
		spells := slices.Contains([]string{"-m", "run", "run-script", "exec", "x", "r"}, word) && i+1 < len(words) && isNamed(words[i+1])
		if !isNamed(word) && !spells && (i > 0 || strings.Contains(word, "=")) {
			return nil, errBroader(grants...)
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
			return nil, errBroader(g)
		default:
			grants = append(grants, g)
		}
	}
	return grant.Sorted(grants), nil
}

// PermissionForPrefix returns the standing permission that an agent's own rule asks for, if it asks for one.
func (c *Classifier) PermissionForPrefix(words []string) (g grant.Grant, found bool) {
	var name string
	operands := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "-u" || word == "--set-upstream" })
	line := strings.Join(operands, " ")
	if push := regexp.MustCompile(`^git push(?: \w[\w-]*(?: HEAD| ([\w./-]+))?)?$`).FindStringSubmatch(line); push != nil {
		name = "push " + regexp.MustCompile(`(^|[/-])$`).ReplaceAllString(push[1], "$1*")
	}
	if regexp.MustCompile(`^(gh|glab) (pr|mr|issue)($| (create|edit|update|comment|note)\b)`).MatchString(line) {
		name = "pr"
	}
	if at := slices.IndexFunc(words, address.IsRemote); at > 0 && (words[0] == "curl" || words[0] == "wget") {
		name = "connect " + address.Host(words[at])
	}
	g, err := c.ParseGrant(name)
	return g, err == nil
}

// Ignores reports whether git ignores a file of the project, which therefore did not come with a clone.
func (c *Classifier) Ignores(file string) bool {
	ignored, _ := c.places.Git().IgnoresAll(context.Background(), filepath.Dir(file), filepath.Base(file))
	return ignored
}

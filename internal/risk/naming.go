package risk

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/risk/envvar"
	"tyba/internal/risk/place"
	"tyba/internal/shellquote"
)

// anyWord stands for whatever may follow the beginning of a command.
const anyWord = "tyba-any-word"

var errArbitrary = errors.New("it runs arbitrary code, which is never granted")

// ParseGrant checks a name that a user typed and returns it as it is stored.
func (c *Classifier) ParseGrant(name string) (Grant, error) {
	grant, err := c.parseGrant(Grant(strings.TrimSpace(name)))
	if err != nil {
		return "", fmt.Errorf("cannot grant %q: %w", name, err)
	}
	return grant, nil
}

func (c *Classifier) parseGrant(typed Grant) (Grant, error) {
	words := strings.Fields(string(typed))
	g := Grant(strings.Join(words, " "))
	family, rest := g.split()
	switch {
	case g == "":
		return "", errors.New("a grant needs a name")
	case !g.describeFixed().IsZero():
		return g, nil
	case family == "unsandboxed":
		inner, err := c.parseGrant(Grant(rest))
		return "unsandboxed " + inner, err
	case slices.Contains([]string{"read", "list", "work", "worktree", "run"}, family):
		return c.pathGrant(family, strings.TrimSpace(string(typed)[len(family):]))
	case family == "set" || family == "env":
		return g, checkVariable(family, rest)
	case family == "fetch":
		if host := strings.TrimPrefix(rest, "*."); host == "" || strings.ContainsAny(host, "/*@ ") || host != rest && !strings.Contains(host, ".") {
			return "", errors.New("name one host, as in `fetch go.dev` or `fetch *.go.dev`")
		}
		return Grant(strings.ToLower(string(g))), nil
	case family == "tool":
		return g, c.checkTool(words[1:])
	case strings.HasPrefix(family, "mcp__"):
		if g = Grant(strings.TrimSuffix(string(g), "__*")); g == "mcp__" || strings.ContainsAny(string(g), "* ") {
			return "", errors.New("name one MCP server or tool, as in mcp__github or mcp__github__get_issue")
		}
		return g, nil
	}
	return g, c.checkCommand(g, words)
}

func checkVariable(family, name string) error {
	switch {
	case !syntax.ValidName(name):
		return fmt.Errorf("name one variable, as in `%s API_URL`", family)
	case family == "env" && envvar.Secret(name):
		return errors.New("the variable is named like a credential, and red is never granted")
	case family == "set" && envvar.Setting(name, "x") == envvar.Steering:
		return errors.New("the variable changes which code runs, which is never granted")
	}
	return nil
}

func (c *Classifier) checkTool(words []string) error {
	if len(words) == 0 || strings.Contains(strings.Join(words, ""), "*") {
		return errors.New("name one tool, as in `tool Skill`")
	}
	verdict := c.Classify(Call{Tool: words[0], Input: json.RawMessage(`{"skill":"any"}`)})
	if !slices.ContainsFunc(verdict.Findings, func(f Finding) bool { return f.answersTo(Grant("tool " + words[0])) }) {
		return errors.New("that tool is judged by what it does; `tyba check` names the grants that a command needs")
	}
	return nil
}

func (c *Classifier) pathGrant(family, typed string) (Grant, error) {
	view := c.places.View()
	p := view.Resolve(place.Join(view.Dir, view.Expand(typed)))
	rel, inside := view.InProject(p)
	switch {
	case typed == "" || strings.Contains(typed, "*"):
		return "", fmt.Errorf("name one path, as in `%s ~/notes`; a directory stands for everything in it", family)
	case view.Secret(p):
		return "", errors.New("it holds secrets, and red is never granted")
	case view.TooWide(p) && family != "list":
		return "", errors.New("it is the whole home directory or more; name a directory in it")
	case inside && family == "run":
		return Grant("run " + rel), nil
	}
	return Grant(family + " " + view.Tilde(p)), nil
}

// checkCommand accepts a name if some command that begins with its words asks for it.
func (c *Classifier) checkCommand(g Grant, words []string) error {
	if words[len(words)-1] == "*" {
		grants, err := c.GrantsForPrefix(words[:len(words)-1])
		if err == nil && !slices.Contains(grants, g) {
			return c.suggest(words[:len(words)-1])
		}
		return err
	}
	verdict := c.classifyWords(words)
	findings := verdict.Findings
	for _, rest := range []string{anyWord, "run", "-w x", "--local", "-c true", "-- true", ". true"} {
		findings = slices.Concat(findings, c.classifyWords(slices.Concat(words, strings.Fields(rest))).Findings)
	}
	// Families such as "gh read" and "pip add" are no commands.
	if slices.ContainsFunc(findings, func(f Finding) bool { return f.Grant == g || f.Member == g }) || len(words) > 1 && words[len(words)-1] == "read" {
		return nil
	}
	if err := neverGranted(verdict); err != nil {
		return err
	}
	return c.suggest(words)
}

func (c *Classifier) suggest(words []string) error {
	if grants := c.classifyWords(words).Grants(); len(grants) > 0 {
		return fmt.Errorf("no grant has that name; the command needs: %s", JoinGrants(grants))
	}
	return errors.New("the command is green, so it needs no grant")
}

func (c *Classifier) classifyWords(words []string) Verdict {
	return c.Classify(ShellCall(shellquote.Join(words...)))
}

// neverGranted says why no grant would let a call pass, if none would.
func neverGranted(v Verdict) error {
	for _, f := range v.Decisive() {
		switch {
		case f.Level >= Red:
			return fmt.Errorf("it is %s, which is never granted: %s", f.Level, strings.ReplaceAll(f.Reason.String(), anyWord, "…"))
		case f.Rule == "arbitrary-code":
			return errArbitrary
		case f.Level == Yellow && f.Grant == "":
			return fmt.Errorf("it asks every time: %s", strings.ReplaceAll(f.Reason.String(), anyWord, "…"))
		}
	}
	return nil
}

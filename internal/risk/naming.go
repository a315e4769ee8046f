package risk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"tyba/internal/api"
	"tyba/internal/git"
	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/place"
	"tyba/internal/risk/program"
	"tyba/internal/shellquote"
	"tyba/internal/tool"
)

// anyWord stands for whatever may follow the beginning of a command.
const anyWord = "tyba-any-word"

var errArbitrary = errors.New("it runs arbitrary code, which is never granted")

// ParseGrants checks names that a user typed and returns their grants as they are stored.
func (c *Classifier) ParseGrants(names []string) (grants []grant.Grant, err error) {
	for _, name := range names {
		g, err := c.ParseGrant(name)
		if err != nil {
			return nil, fmt.Errorf("cannot grant %q: %w", name, err)
		}
		grants = append(grants, g)
	}
	return grants, nil
}

// ParseGrant checks one name. Its error says why that cannot be granted.
func (c *Classifier) ParseGrant(typed string) (grant.Grant, error) {
	words := strings.Fields(typed)
	if len(words) == 0 {
		return grant.Grant{}, errors.New("a grant needs a name")
	}
	g := grant.Parse(strings.Join(words, " "))
	switch g.Kind() {
	case grant.Unsandboxed:
		inner, err := c.ParseGrant(g.Subject())
		return grant.Parse(words[0] + " " + inner.String()), err
	case grant.Read, grant.List, grant.Work, grant.Worktree, grant.Run:
		// Spaces in a path count.
		return c.pathGrant(words[0], strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(typed), words[0])))
	case grant.SetVariable, grant.ReadVariable:
		return g, checkVariable(g)
	case grant.Fetch, grant.Connect:
		return grant.Parse(strings.ToLower(g.String())), checkHost(g)
	case grant.Push:
		return g, c.checkPush(g.Subject())
	case grant.LocalPort:
		if port, err := strconv.ParseUint(g.Subject(), 10, 16); err != nil || port == 0 || g.Subject()[0] == '0' {
			return g, errors.New("name a port from 1 to 65535, as in `localhost:3000`")
		}
	case grant.Tool:
		return g, c.checkTool(g)
	case grant.MCPServer, grant.MCPTool:
		g = grant.Parse(strings.TrimSuffix(g.String(), "__*"))
		if g.Kind() == grant.Command || strings.ContainsAny(g.Subject(), "* ") {
			return g, errors.New("name one MCP server or tool, as in mcp__github or mcp__github__get_issue")
		}
	case grant.Wildcard:
		return g, c.checkWildcard(g)
	case grant.Command:
		return g, c.checkCommand(g)
	default:
	}
	return g, nil
}

func checkHost(g grant.Grant) error {
	host, anySubdomain := strings.CutPrefix(g.Subject(), "*.")
	verb, _, _ := strings.Cut(g.String(), " ")
	switch connects := g.Kind() == grant.Connect; {
	case connects && address.IsLocal(host):
		return errors.New("this machine is granted port by port, as in `localhost:3000`")
	case host == "" || strings.ContainsAny(host, "/*@ ") || anySubdomain && !strings.Contains(host, ".") || connects && !isHostName(host):
		return fmt.Errorf("name one host, as in `%s go.dev` or `%[1]s *.go.dev`", verb)
	}
	return nil
}

func isHostName(name string) bool {
	return strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}

func (c *Classifier) checkPush(glob string) error {
	switch {
	case !git.IsBranchGlob(glob):
		return errors.New("name a branch or a glob of them, without its remote, as in `push feat/*`")
	case slices.ContainsFunc(c.protected, func(pattern string) bool { return git.MatchesBranch(pattern, glob) }):
		return errors.New("it is protected, and no permission covers a protected branch")
	}
	return nil
}

// Unfamiliar reports whether a grant is for a program that tyba does not know and that is not installed.
func (c *Classifier) Unfamiliar(g grant.Grant) (name string, unfamiliar bool) {
	if g.Kind() == grant.Unsandboxed {
		return c.Unfamiliar(grant.Parse(g.Subject()))
	}
	if g.Kind() != grant.Command && g.Kind() != grant.Wildcard {
		return "", false
	}
	name, _, _ = strings.Cut(g.Subject(), " ")
	return name, !program.Known(name) && c.places.View().LookPath(c.places.Dir, name) == ""
}

func checkVariable(g grant.Grant) error {
	name := g.Subject()
	switch {
	case !syntax.ValidName(name):
		return fmt.Errorf("name one variable, as in `%s`", grant.New(g.Kind(), "API_URL"))
	case g.Kind() == grant.ReadVariable && envvar.Secret(name):
		return errors.New("the variable is named like a credential, and red is never granted")
	case g.Kind() == grant.SetVariable && envvar.Setting(name, "x") == envvar.Steering:
		return errors.New("the variable changes which code runs, which is never granted")
	}
	return nil
}

func (c *Classifier) checkTool(g grant.Grant) error {
	name, _, _ := strings.Cut(g.Subject(), " ")
	if strings.Contains(g.Subject(), "*") {
		return errors.New("name one tool, as in `tool Skill`")
	}
	verdict := c.Classify(c.decodeCall(name, nil))
	if !slices.ContainsFunc(verdict.Findings, func(f api.Finding) bool { return allows(grant.New(grant.Tool, name), f) }) {
		return errors.New("that tool is judged by what it does; `tyba check` names the grants that a command needs")
	}
	return nil
}

// pathGrant names a typed path as the policy does. Verb is the first word of the grant's name.
func (c *Classifier) pathGrant(verb, typed string) (grant.Grant, error) {
	view := c.places.View()
	p := view.Resolve(place.Join(view.Dir, view.Expand(typed)))
	g := grant.Parse(verb + " " + view.Tilde(p))
	rel, inside := view.InProject(p)
	switch {
	case strings.Contains(typed, "*"):
		return g, fmt.Errorf("name one path, as in `%s ~/notes`; a directory stands for everything in it", verb)
	case view.Secret(p):
		return g, errors.New("it holds secrets, and red is never granted")
	case view.TooWide(p) && g.Kind() != grant.List:
		return g, errors.New("it is the whole home directory or more; name a directory in it")
	case inside && g.Kind() == grant.Run:
		return grant.Parse(verb + " " + rel), nil
	}
	return g, nil
}

// checkWildcard accepts a wildcard over commands that each take a grant of their own name.
func (c *Classifier) checkWildcard(g grant.Grant) error {
	words := strings.Fields(g.Subject())
	needed, err := c.GrantsForPrefix(words)
	covered := func(other grant.Grant) bool { return other.Kind() == grant.Wildcard && g.Covers(other) }
	if err != nil || slices.ContainsFunc(needed, covered) {
		return err
	}
	return c.whyNoGrant(words)
}

// checkCommand accepts a name if some command that begins with its words asks for it.
func (c *Classifier) checkCommand(g grant.Grant) error {
	words := strings.Fields(g.Subject())
	switch {
	case g.String() == "*":
		return errArbitrary
	case len(words) == 1 && grant.Parse(words[0]+" x").Kind() != grant.Command:
		return errors.New("say what it is for, as in `read ~/notes`, `fetch go.dev`, `push feat/*` or `mcp__github`")
	case strings.HasPrefix(g.String(), "localhost:"):
		return errors.New("name a port, as in `localhost:3000`")
	}
	for _, rest := range []string{"", anyWord, "run", "-w x", "--local", "-c true", "-- true", ". true"} {
		verdict := c.classifyWords(slices.Concat(words, strings.Fields(rest)))
		if slices.ContainsFunc(verdict.Findings, func(f api.Finding) bool { return f.Grant == g || f.Member == g }) {
			return nil
		}
	}
	return c.whyNoGrant(words)
}

// whyNoGrant explains that no grant is named after a command.
func (c *Classifier) whyNoGrant(words []string) error {
	verdict := c.classifyWords(words)
	if verdict.Level() == api.Green {
		return errors.New("the command is green, so it needs no grant")
	}
	return cmp.Or(neverGranted(verdict), fmt.Errorf("no grant has that name; the command needs: %s", grant.Join(verdict.Grants())))
}

func (c *Classifier) classifyWords(words []string) Verdict {
	return c.Classify(tool.Command(shellquote.Join(words...)))
}

// neverGranted says why no grant would let a call pass, if none would.
func neverGranted(v Verdict) error {
	for _, f := range v.Decisive() {
		switch {
		case f.Level == api.Red && f.Wider.IsStanding():
			return fmt.Errorf("it is red, and passes only with a standing permission such as `%s`", strings.ReplaceAll(f.Wider.String(), anyWord, "*"))
		case f.Level >= api.Red:
			return fmt.Errorf("it is %s, which is never granted: %s", f.Level, strings.ReplaceAll(f.Reason.String(), anyWord, "…"))
		case f.Rule == "arbitrary-code":
			return errArbitrary
		case f.Level == api.Yellow && f.Grant.IsZero():
			return fmt.Errorf("it asks every time: %s", strings.ReplaceAll(f.Reason.String(), anyWord, "…"))
		}
	}
	return nil
}

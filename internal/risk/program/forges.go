package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func forges() table {
	publish := always(effect.Publish)
	// topic is a noun such as "pr": its listed verbs only read, and the others change something on the forge.
	topic := func(reads string, others table) rule {
		return verbs(`-R= --repo=`, merged(table{reads: forgeQuery, "delete": always(effect.Destroy), "*": forgeChange, ".": talker(`--help`)}, others))
	}
	download := both(forgeQuery, func(c *call) { c.unpack(orHere(c.parse(`-D= -O> --dir= --output>`).values("-D --dir"))[0]) })
	forge := verbs(`-R= --repo=`, table{
		"pr mr": topic("view list ls diff checks status", table{"checkout co": given("-f --force", effect.Discard, both(forgeQuery, func(c *call) {
			c.local()
			c.mayCheckOut(hole.Any)
		}))}),
		"issue discussion label milestone project ruleset cache org incident": topic("view list ls status check item-list field-list", nil),
		"run ci pipeline job workflow release": topic("view list ls watch status trace", table{
			"download": download, "get": given("--with-variables", effect.Credentials, forgeQuery),
			"lint": both(forgeQuery, func(c *call) { c.read(forgeFlags.parse(c.args).operands...) }),
		}),
		"repo":                                  topic("view list ls search", table{"clone": always(effect.Network)}),
		"gist snippet":                          topic("view list", nil),
		"secret variable ssh-key gpg-key token": verbs(``, table{"list": forgeQuery, "*": always(effect.Credentials)}),
		"search status":                         forgeQuery,
		"api":                                   forgeAPI,
		"auth":                                  verbs(``, table{"status": given("-t --show-token", effect.Credentials, forgeQuery), "*": always(effect.Credentials)}),
		"config":                                verbs(``, table{"get list": given("token oauth_token", effect.Credentials, forgeQuery), "*": always(effect.Policy)}),
		"alias extension ext":                   verbs(``, table{"list ls": forgeQuery, "*": always(effect.Policy)}),
		"help version":                          talker(``),
		"*":                                     always(effect.Network),
	})
	return table{"gh glab": forge, "hub tea": publish}
}

func forgeChange(c *call) {
	c.name += " " + c.args[0]
	c.noteCommand()
	if len(c.args) == 2 && c.args[1] == "--help" {
		c.does(effect.Inspect)
		return
	}
	if c.says("sync") && c.says("--force") {
		c.does(effect.Destroy)
	}
	c.Emit(effect.Effect{Kind: effect.Publish, Subject: c.name, Wider: c.discussion()})
	c.read(spec(`-bt= -F= --body= --title= --body-file= --notes-file=`).parse(c.args).values("-F --body-file --notes-file")...)
}

const forgeFlags spec = `-HLqRSt= --jq= --template= --json= --repo= --hostname= --search= --limit= --header= --commit= --branch= `

func forgeQuery(c *call) { c.askForge(c.parse(forgeFlags + `-w --web`)) }

// askForge records a request that only reads, as long as it goes to the project's own forge.
func (c *call) askForge(a arguments) {
	program, _, _ := strings.Cut(c.name, " ")
	hosts := a.values("--hostname")
	for _, target := range slices.Concat(a.operands, forgeFlags.parse(c.Args[1:]).values("-R --repo")) {
		if first, _, _ := strings.Cut(target, "/"); address.IsURL(target) || strings.Count(target, "/") == 2 && strings.Contains(first, ".") && !strings.Contains(first, " ") {
			hosts = append(hosts, address.Host(target))
		}
	}
	if slices.ContainsFunc(hosts, func(name string) bool { return !c.ownForge(name) }) {
		c.does(effect.Network)
	}
	if hole.Wild(a.value("-R --repo")) {
		c.does(effect.UnknownValue)
	}
	for _, filter := range a.values("-q --jq") {
		c.jqFilter(filter)
	}
	c.grantable(effect.Query, grant.New(grant.Query, program))
	c.downloaded = true
	if filter := a.value("-q --jq"); endsInNumber().MatchString(filter) {
		c.Stdout = hole.Number + "\n"
	}
}

// endsInNumber matches a filter that only selects, and whose last step picks an id.
var endsInNumber = lazyRegexp(`^((\.\w+)*(\.?\[\d*\])?( ?\| ?select\([^()|]*\))?( ?\| ?)?)\.(number|databaseId)$`)

func (c *call) ownForge(name string) bool {
	name = strings.TrimPrefix(name, "api.")
	if among(name, "github.com gitlab.com") {
		return true
	}
	for key, values := range c.gitConfig() {
		if target := values[0]; strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, ".url") && (address.Host(target) == name || strings.Contains(target, "@"+name+":")) {
			return true
		}
	}
	return false
}

const apiFields = "-f -F --field --raw-field"

var graphQLMutation = lazyRegexp(`(?i)\bmutation\b`)

func forgeAPI(c *call) {
	a := c.strict(forgeFlags + `-i -fFpX= --field= --raw-field= --method= --input< --paginate --slurp --include --silent --cache= --preview=`)
	methods := a.values("-X --method")
	reads := onlyAsks(methods) && (len(methods) > 0 || !a.has(apiFields+" --input"))
	graphQL := a.operand(0) == "graphql"
	if graphQL {
		reads = !a.has("--input")
	}
	for _, field := range a.values(apiFields) {
		name, value, _ := strings.Cut(field, "=")
		file, fromFile := strings.CutPrefix(value, "@")
		if fromFile {
			c.read(file)
		}
		if graphQL && (hole.Wild(name) || name == "query" && (fromFile || hole.Wild(value) || graphQLMutation().MatchString(value))) {
			reads = false
		}
	}
	switch _, branch, isRef := strings.Cut(a.operand(0), "/git/refs/heads/"); {
	case reads && !strings.Contains(strings.ToLower(strings.Join(a.values("-H --header"), "")), "override"):
		c.askForge(a)
	case strings.EqualFold(a.value("-X --method"), "DELETE"), isRef && slices.Contains(a.values(apiFields), "force=true"):
		c.does(effect.Destroy)
		if isRef {
			c.note(effect.OverwriteBranch, branch)
		}
	default:
		c.Emit(effect.Effect{Kind: effect.Publish, Subject: c.name, Wider: c.discussionByAPI(a)})
	}
}

package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/redact"
	"tyba/internal/risk/address"
	"tyba/internal/risk/hole"
)

// The functions here say which changes on a forge the standing permission `pr` allows.

const (
	ghText spec = `-R= -bF= --repo= --body= --body-file= `
	ghOpen      = ghText + `-df -aBHlmprtT= --draft --fill --fill-first --fill-verbose --dry-run --no-maintainer-edit --title= --base= --head=
		--assignee= --label= --milestone= --project= --reviewer= --template=`
	ghEdit = ghText + `-Bmt= --title= --base= --milestone= --remove-milestone --add-label= --remove-label= --add-assignee= --remove-assignee=
		--add-reviewer= --remove-reviewer= --add-project= --remove-project=`
	glabOpen spec = `-y -abdlmRstu= --yes --draft --ready --wip --no-editor --remove-source-branch --squash-before-merge --repo= --title=
		--description= --assignee= --reviewer= --label= --unlabel= --milestone= --source-branch= --target-branch=`
)

// discussionFlags returns the flags that a command may have under the permission, or "" if it is not covered at all.
func discussionFlags(command string) spec {
	switch command {
	case "gh pr create", "gh pr new", "gh issue create", "gh issue new":
		return ghOpen
	case "gh pr edit", "gh issue edit":
		return ghEdit
	case "gh pr comment", "gh issue comment":
		return ghText + `--edit-last --create-if-none`
	case "gh pr review":
		return ghText + `-c --comment`
	case "gh pr ready":
		return `-R= --repo= --undo`
	case "glab mr create", "glab mr new", "glab mr update", "glab issue create", "glab issue new", "glab issue update":
		return glabOpen
	case "glab mr note", "glab mr comment", "glab issue note", "glab issue comment":
		return `-mR= --message= --repo= --unique`
	}
	return ""
}

// discussion returns the permission for a subcommand, whose verb is its first argument, if it has one.
func (c *call) discussion() grant.Grant {
	flags := discussionFlags(c.name)
	a := flags.parse(c.args[1:])
	if flags == "" || len(a.unknown) > 0 || a.unsure || c.name == "gh pr review" && !a.has("-c --comment") {
		return grant.Grant{}
	}
	// The flag may also come before the verb.
	repositories := slices.Concat(a.values("-R --repo"), forgeFlags.parse(c.Args[1:len(c.Args)-len(c.args)]).values("-R --repo"))
	for _, operand := range a.operands {
		if strings.ContainsAny(operand, "#:") || hole.Wild(operand) {
			repositories = append(repositories, itemInURL().ReplaceAllString(operand, ""))
		}
	}
	return c.discusses(repositories, a.values("-F --body-file"))
}

var (
	itemInURL = lazyRegexp(`(/-)?/(pull|issues|merge_requests)/\d+.*`)
	// discussionPath matches the routes of pull requests, issues and their comments. Its first group names the repository.
	discussionPath = lazyRegexp(`^/?(?:repos/([^/]+/[^/]+)|projects/(:id|:fullpath))/(?:pulls|issues|merge_requests)` +
		`(?:/\d+(?:/(?:labels|assignees|requested_reviewers|reviews|reactions|notes(?:/\d+)?|discussions(?:/\w+/notes)?))?|` +
		`(?:/\d+)?/comments(?:/\d+(?:/replies|/reactions)?)?)?$`)
	// forgeCommand matches text by which GitLab itself, or the usual bots, are told to merge, approve or close.
	forgeCommand = lazyRegexp(`(?im)(^|[=\s]"?)([/.]|@[\w-]+ |bors )(merge|squash|approve|lgtm|close|deploy|release|queue|r\+)(\s*$|\s+-|\s+and\b)|atlantis apply|^auto-?merge$`)
)

// discussionByAPI is [call.discussion] for a request that is spelled out.
func (c *call) discussionByAPI(a arguments) grant.Grant {
	const harmless = `title body description head base draft labels assignees reviewers source_branch target_branch
		in_reply_to commit_id path line side start_line start_side subject_type content comments`
	if a.operand(0) == "graphql" {
		return c.resolvesThread(a)
	}
	route := discussionPath().FindStringSubmatch(hole.Fill(a.operand(0), "0"))
	if route == nil || hole.Vague(a.operand(0)) || len(a.operands) > 1 || len(a.unknown) > 0 || a.has("--input --hostname") ||
		slices.ContainsFunc(a.values("-H --header"), func(header string) bool {
			return !strings.HasPrefix(header, "Accept:") && !strings.HasPrefix(header, "X-GitHub-Api-Version:")
		}) {
		return grant.Grant{}
	}
	var files, repositories []string
	for _, field := range a.values(apiFields) {
		name, value, _ := strings.Cut(field, "=")
		if name, _, _ = strings.Cut(name, "["); !among(name, harmless) && field != "event=COMMENT" {
			return grant.Grant{}
		}
		if file, found := strings.CutPrefix(value, "@"); found {
			files = append(files, file)
		}
	}
	if route[1] != "" && !among(route[1], "{owner}/{repo} :owner/:repo") {
		repositories = append(repositories, route[1])
	}
	return c.discusses(append(repositories, a.values("-R --repo")...), files)
}

var threadMutation = lazyRegexp(`^query=\s*mutation\s*\w*\s*(\([^()]*\))?\s*\{\s*(un)?resolveReviewThread\s*\([^()]*\)[\w\s{}]*$`)

// resolvesThread allows the one mutation that review work needs and REST lacks. A thread's id does not show
// its repository, so those that carry text are left out.
func (c *call) resolvesThread(a arguments) grant.Grant {
	queries := slices.DeleteFunc(a.values(apiFields), func(field string) bool {
		return !strings.HasPrefix(field, "query=") && !hole.Wild(strings.Split(field, "=")[0])
	})
	if len(queries) != 1 || hole.In(queries[0]) || !threadMutation().MatchString(queries[0]) || !a.only(apiFields+" -q --jq --silent") {
		return grant.Grant{}
	}
	return c.discusses(nil, nil)
}

// discusses returns the permission if all these repositories are the project's, and the text is only text.
func (c *call) discusses(repositories, files []string) grant.Grant {
	text := strings.Join(c.args, "\n") + c.textOf(files)
	if !c.inOwnRepository() || redact.HasSecret(text) || c.searched && hole.Wild(text) || forgeCommand().MatchString(text) {
		return grant.Grant{}
	}
	// The program chooses among the remotes, so none may be new.
	config := c.gitConfig()
	var own []string
	for _, remote := range config.Remotes() {
		if !config.SameRemote(c.View().AtLaunch, remote) {
			return grant.Grant{}
		}
		hosted := repositoryName(config.Get("remote." + remote + ".url"))
		_, name, _ := strings.Cut(hosted, "/")
		own = append(own, hosted, name)
	}
	if slices.ContainsFunc(repositories, func(named string) bool { return !slices.Contains(own, repositoryName(named)) }) {
		return grant.Grant{}
	}
	return grant.New(grant.PullRequests)
}

// repositoryName turns any form of a repository's address into host/owner/name, and leaves owner/name as it is.
func repositoryName(written string) string {
	name := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(written, "/"), ".git"))
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		_, below, _ := strings.Cut(rest, "/")
		return address.Host(name) + "/" + below
	}
	return strings.Replace(name[strings.IndexByte(name, '@')+1:], ":", "/", 1)
}

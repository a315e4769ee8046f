package program

import (
	"regexp"
	"slices"
	"strings"

	"tyba/internal/risk/hole"
)

// A cloudQuery says which of a program's commands only read. The pattern must match its operands from the first.
type cloudQuery struct {
	operands func() *regexp.Regexp
	flags    spec
}

// kubernetesFlags leave out those that name another server or identity, or ask for a raw path.
const kubernetesFlags spec = `-Afpw -clLno= --namespace= --context= --all-namespaces --selector= --field-selector= --output= --label-columns= --sort-by=
	--show-labels --show-kind --no-headers --ignore-not-found --watch --container= --containers --all-containers? --follow --previous --prefix
	--timestamps --tail= --since= --since-time= --limit-bytes= --request-timeout= --timeout= --for= --recursive --api-version= --namespaced? --list`

// cloudQueries is by program. Where there are too many flags to list, it has none, and [redirectsQuery] applies.
var cloudQueries = map[string]cloudQuery{
	"kubectl": kubernetesQuery, "oc": kubernetesQuery, "fly": flyQuery, "flyctl": flyQuery,
	"helm":   {lazyRegexp(`^(list|ls|history|search|repo list)\b`), `-aAdq -no= --namespace= --kube-context= --all --all-namespaces --output= --short --max= --filter=`},
	"aws":    {lazyRegexp(`^(s3 ls|sts get-caller-identity|logs (tail|filter-log-events|get-log-events)|[\w-]+ (describe|list|head)-[\w-]+)( |$)`), ""},
	"gcloud": {lazyRegexp(`^(([a-z-]+ ){1,3}(list|describe)|logging read|storage ls)( |$)`), ""},
	"gsutil": {lazyRegexp(`^(ls|du|stat)( |$)`), `-ahlLrs`},
	"az":     {lazyRegexp(`^([a-z-]+ ){1,3}(list|show)$`), ""},
	"doctl":  {lazyRegexp(`^(compute|kubernetes|projects|account) ([a-z-]+ ){0,2}(list|get)( |$)`), ""},
	"hcloud": {lazyRegexp(`^[a-z-]+ (list|describe)( |$)`), ""},
	"heroku": {lazyRegexp(`^(apps|apps:info|ps|logs|releases|status)$`), `-t -an= --app= --num= --tail --json`},
	"argocd": {lazyRegexp(`^app (list|get|history)( |$)`), `--refresh`},
	"flux":   {lazyRegexp(`^(get|logs|check|events)( |$)`), kubernetesFlags},
}

var (
	kubernetesQuery = cloudQuery{lazyRegexp(`^(get|describe|logs|top|events|explain|api-resources|api-versions|version|wait|` +
		`rollout (status|history)|auth (can-i|whoami))( |$)|^cluster-info$`), kubernetesFlags}
	flyQuery = cloudQuery{lazyRegexp(`^(status|logs|releases|(apps|machines?|volumes|checks) list)$`), `-n -ar= --app= --region= --no-tail --all`}

	// showsSecrets matches the names of what holds credentials or a program's environment.
	showsSecrets = lazyRegexp(`(?i)secret|token|credential|passw|\bkeys?\b|vault|\bssm\b|\bkms\b|\bconfigmaps?\b|\bcm\b|connection|appsettings|` +
		`task-definition|user-?data|instance-attribute|launch-(template|config)|pool-client|\blambda\b|functions?\b|configuration|environment|\benv\b|decrypt|` +
		`amplify|apprunner|job-definition|identity-provider|(instances|instance-templates|project-info|services|revisions|jobs) describe|container(app)? (list|show)`)
	// changesCloud matches a verb among the words before "list", where that is only the name of what is changed.
	changesCloud   = lazyRegexp(`(^| )(create|delete|update|deploy|set|add|remove|rm|start|stop|reset|restart|ssh|scp|import|export|patch|apply|enable|disable|call|submit|execute|resize|cp|mv|publish|login|revoke|attach|detach|rollback|restore|cancel|destroy|invoke)( |-)`)
	redirectsQuery = lazyRegexp(`^--?(u|t|api-url|endpoint.*|.*verif.*|ca-bundle|cli-input.*|flags-file|debug|trace|log-http|verbosity|impersonate.*|.*token.*)(=|$)|^(file|fileb|https?)://|^@`)
	// templateSyntax is what a template of kubectl's has besides the fields that it prints.
	templateSyntax = lazyRegexp(`^(jsonpath|custom-columns)=|\{(range [^{}]*|end|"[^"]*")\}|\[[^]]*\]|[\w-]+:`)
	plainField     = lazyRegexp(`\.(metadata\.(name|namespace|labels|creationTimestamp)|status\.)|\.(name|image|replicas|nodeName|type|host|port|clusterIP)$`)
)

// isRemoteQuery reports whether the call only reads from a cluster or a cloud, and shows no secret that tyba can foresee.
func (c *call) isRemoteQuery() bool {
	words := append(strings.Fields(c.name), c.args...)
	query, known := cloudQueries[words[0]]
	line := strings.Join(words[1:], " ")
	if !known || hole.Vague(line) || c.says("--help") {
		return false
	}
	a := query.flags.parse(words[1:])
	if query.flags == "" {
		a = valuedFlags(words[1:])
	}
	operands := strings.Join(a.operands, " ")
	asked := query.operands().FindString(operands)
	switch {
	case asked == "", len(a.unknown) > 0, changesCloud().MatchString(asked), query.flags == kubernetesFlags && !printsPlainFields(a.value("-o --output")):
		return false
	case strings.HasPrefix(asked, "logs"):
		return true // the rest only names a workload
	}
	return !showsSecrets().MatchString(operands) && !c.says("--with-decryption --show-secrets -f")
}

// printsPlainFields reports whether an output format of kubectl's leaves out a workload's variables.
func printsPlainFields(format string) bool {
	format = strings.TrimPrefix(format, "=")
	if !strings.HasPrefix(format, "jsonpath=") && !strings.HasPrefix(format, "custom-columns=") {
		return format == "" || among(format, "wide name")
	}
	fields := strings.FieldsFunc(templateSyntax().ReplaceAllString(format, ""), func(r rune) bool { return strings.ContainsRune("{}, ", r) })
	return !slices.ContainsFunc(fields, func(field string) bool { return !plainField().MatchString(field) })
}

// valuedFlags parses a command line on which each flag may take values, so that its operands are the first run of other words.
func valuedFlags(words []string) (a arguments) {
	a.unknown = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !redirectsQuery().MatchString(word) })
	for len(words) > 1 && among(words[0], "--profile --region --project --output --subscription") {
		words = words[2:]
	}
	end := slices.IndexFunc(append(slices.Clip(words), "-"), func(word string) bool { return strings.HasPrefix(word, "-") })
	a.operands = words[:end]
	return a
}

package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
)

// cloud holds the tools for clusters, infrastructure and hosting, which reach other machines unless a rule says otherwise.
func cloud() table {
	local := tool(``)
	return table{
		"kubectl oc": verbs(`-n= --namespace= --context= --kubeconfig<`, table{
			"kustomize": local,
			"version":   func(c *call) { pick(c.says("--client"), talker(`--client -o= --output=`), remoteTool)(c) },
			"config":    verbs(``, table{"current-context get-contexts": query("kubectl config", ``), "*": always(effect.Credentials)}),
			"*":         remoteTool,
		}),
		"helm":      verbs(`-n= --namespace= --kube-context=`, table{"lint template package create": tool(`--post-renderer! --repo%`), "version": talker(`--short`), "*": remoteTool}),
		"kustomize": verbs(``, table{"build": tool(`--enable-exec^ --enable-alpha-plugins^`)}),
		"terraform tofu terragrunt": verbs(`LONG -chdir@`, table{
			"fmt validate graph providers": local,
			"version":                      talker(`LONG -json`),
			"init": func(c *call) {
				pick(slices.Contains(c.args, "-backend=false") && len(c.args) == 1, family(effect.Dependencies, grant.New(grant.Command, c.name+" -backend=false"), `LONG`), remoteTool)(c)
			},
			"output show": always(effect.Credentials),
			"console":     always(effect.Arbitrary),
			"*":           remoteTool,
		}),
		"tflint tfsec checkov kubeconform ansible-lint cfn-lint": local,
		"wrangler": wrangler,
		"cdk sam vercel netlify firebase serverless sls": verbs(``, table{"synth build dev types validate": given("--remote", effect.Network, local), ". *": remoteTool}),
		`aws gcloud gsutil bq az doctl hcloud linode-cli oci s3cmd mc eksctl flyctl fly heroku railway render pulumi ansible ansible-playbook
			ansible-galaxy packer argocd flux istioctl skaffold tilt k9s stern nomad consul stripe twilio sentry-cli eas amplify sst surge
			skopeo crane oras ko pscale neonctl turso databricks modal etcdctl kcat kafka-topics kafka-topics.sh rabbitmqctl localtunnel lt`: remoteTool,
	}
}

// wrangler stays on this machine where it is told to.
func wrangler(c *call) {
	verb := append(slices.Clip(c.args), "")[0]
	stays := among(verb, "dev types build") || among(verb, "d1 kv r2") && slices.Contains(c.args, "--local") && !c.says("delete execute")
	pick(stays && !c.says("--remote -r --no-local false"), subtool, remoteTool)(c)
}

func pick(first bool, a, b rule) rule {
	if first {
		return a
	}
	return b
}

// remoteTool is red unless it only asks. Its verbs choose the reason.
func remoteTool(c *call) {
	if c.isRemoteQuery() {
		program, _, _ := strings.Cut(c.name, " ")
		c.grantable(effect.RemoteQuery, grant.New(grant.Query, program))
		return
	}
	says := func(verbs string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool {
			verb, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "-")
			return among(verb[strings.LastIndexByte(verb, ':')+1:], verbs)
		})
	}
	switch last := len(c.args) - 1; {
	case last >= 0 && (c.args[last] == "--help" || last == 0 && c.args[0] == "help") && !slices.ContainsFunc(c.args[:last], func(arg string) bool { return !isWord(arg) }):
		c.grantable(effect.RunProject, grant.New(grant.Command, c.name+" help")) // a word could name a plugin
	case says("destroy delete terminate rm rb remove uninstall drain purge reset"):
		c.does(effect.Destroy)
	case says("secret secrets secretsmanager login auth credentials configure"):
		c.does(effect.Credentials)
	case says("apply deploy publish push create update upgrade install up put patch scale rollout sync cp"):
		c.does(effect.Publish)
	default:
		c.does(effect.Network)
	}
}

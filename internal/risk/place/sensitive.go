package place

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"tyba/internal/paths"

	"github.com/bmatcuk/doublestar/v4"
)

// vaults are the files and directories where other programs keep credentials. A ? stands for a space.
const vaults = `~/.ssh ~/.aws ~/.azure ~/.gnupg ~/.kube ~/.docker/config.json ~/.config/gcloud ~/.config/gh
	~/.config/glab-cli ~/.config/hub ~/.config/git/credentials ~/.config/op ~/.config/rclone ~/.config/sops ~/.config/doctl
	~/.config/github-copilot ~/.config/containers/auth.json ~/.config/composer/auth.json ~/.composer/auth.json
	~/.config/pypoetry/auth.toml ~/.password-store ~/.local/share/keyrings ~/.cargo/credentials ~/.cargo/credentials.toml
	~/.gem/credentials ~/.bundle/config ~/.m2/settings.xml ~/.gradle/gradle.properties ~/.terraform.d/credentials.tfrc.json
	~/.terraformrc ~/.pulumi/credentials.json ~/.oci ~/.fly ~/.claude.json ~/.cache/huggingface/token ~/.mozilla
	~/.config/google-chrome ~/.config/chromium ~/Library/Application?Support/Google ~/Library/Application?Support/Firefox
	~/.config/mozilla ~/.config/BraveSoftware ~/.config/microsoft-edge ~/snap/firefox ~/snap/chromium ~/Library/Safari
	~/Library/Application?Support/BraveSoftware ~/Library/Application?Support/Microsoft?Edge
	~/.config/anthropic ~/.config/netlify ~/.config/.wrangler ~/.config/stripe ~/.config/configstore ~/.config/age ~/.config/fly
	~/.gemini/oauth_creds.json ~/.local/share/opencode/auth.json ~/.yarnrc.yml ~/.config/pip
	~/.config/hcloud ~/.local/share/fish/fish_history ~/.sentryclirc ~/Library/Keychains ~/Library/Cookies /Library/Keychains /etc/shadow
	/etc/gshadow /etc/sudoers /etc/sudoers.d /etc/ssh /etc/ssl/private /run/secrets /var/run/secrets
	~/AppData/Roaming/GitHub?CLI ~/AppData/Roaming/gcloud ~/AppData/Roaming/gnupg ~/AppData/Roaming/Mozilla ~/AppData/Roaming/NuGet
	~/AppData/Roaming/Microsoft/Credentials ~/AppData/Roaming/Microsoft/Protect ~/AppData/Local/Microsoft/Credentials
	~/AppData/Local/Google/Chrome ~/AppData/Local/Microsoft/Edge ~/AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine`

var (
	secretNames = list(`.env .env.* .env-* .env_* .env~ *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf
		.git-credentials .htpasswd .vault-token .vault_pass* .s3cfg .boto .dockercfg .secrets .*_history id_rsa* id_dsa*
		id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keytab *.tfstate *.tfstate.backup
		*.tfvars kubeconfig *.kubeconfig credentials.json credentials.y*ml credentials.toml .credentials.json secret.json
		secret.y*ml secrets.json secrets.y*ml secrets.toml secrets.properties *service-account*.json *service_account*.json
		*serviceaccount*.json client_secret*.json wp-config.php *-key.json *adminsdk*.json local.settings.json kaggle.json
		.databrickscfg`)
	// homeSecrets are names that mean credentials among the user's settings, and anything in a project.
	homeSecrets = list(`auth.json token token.json tokens.json credentials oauth*.json`)
	secretDirs  = list(`.ssh .aws .gnupg .kube .secrets`)
	// notSecret are templates, public halves and source code with a secret's name.
	notSecret = list(`*example* *sample* *template* *.dist *.defaults *.tpl *.tmpl *.schema *.pub *.md *.ts *.js *.mjs *.go *.py *.rb *.rs`)
	// typicalSecrets are tried against a glob to see whether it aims at secrets.
	typicalSecrets = list(`.env .env.local .env.production .envrc .netrc .npmrc .pypirc .pgpass id_rsa id_ed25519 a.pem a.key a.p12 a.pfx a.tfstate a.tfvars`)

	// policyFiles run code or set policy later, without anyone asking for it.
	policyFiles = list(`.git .tyba .codex .mcp.json .claude.json .claude/settings*.json .claude/hooks .claude/agents
		.claude/commands .claude/skills .claude/plugins .claude/scheduled_tasks.json .agents/skills .gemini/settings.json
		.cursor/mcp.json .cursor/hooks.json .vscode/tasks.json .vscode/settings.json .vscode/mcp.json .zed/settings.json
		.zed/tasks.json .windsurf/hooks.json .opencode/plugin* opencode.json .github/hooks .husky .githooks
		.pre-commit-config.yaml lefthook.y*ml .lefthook.y*ml .envrc .gitconfig .bashrc .bash_profile .zshrc .zshenv .zprofile .profile`)
	policyDirs = list(`.claude .agents .cursor .gemini .vscode`)
	ciFiles    = list(`.github/workflows .github/actions .gitlab-ci.yml .circleci .buildkite jenkinsfile azure-pipelines.yml`)
)

func vaultPaths() []string {
	paths := strings.Fields(vaults)
	for i, p := range paths {
		paths[i] = strings.ReplaceAll(p, "?", " ")
	}
	return paths
}

func list(words string) func() []string {
	return sync.OnceValue(func() []string { return strings.Fields(words) })
}

func matchesAny(name string, globs []string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(name, glob) })
}

// matches is [path.Match] with short cuts for the shapes that fill the lists above.
func matches(name, glob string) bool {
	switch star := strings.IndexByte(glob, '*'); {
	case star < 0:
		return name == glob
	case !strings.HasPrefix(name, glob[:star]), !strings.HasSuffix(name, glob[strings.LastIndexByte(glob, '*')+1:]):
		return false
	}
	matched, _ := path.Match(glob, name)
	return matched
}

// SecretName reports whether files of this name hold secrets.
func SecretName(name string) bool {
	name = Fold(name)
	return matchesAny(name, secretNames()) && !matchesAny(name, notSecret())
}

// Secret reports whether a clean path is a secret or lies among secrets.
func (m *Map) Secret(p string) bool {
	if deepest(Fold(p), m.vaults) != "" || m.userSecret(p) {
		return true
	}
	name := Fold(path.Base(p))
	switch {
	case paths.Under(p, "/proc"):
		return name == "environ" || name == "mem" || SecretName(name)
	case SecretName(name):
		return deepest(p, m.toolchains) == ""
	case strings.HasPrefix(p, m.Home+"/.") && matchesAny(name, homeSecrets()) && m.Zone(p) == Elsewhere, p == m.Root+"/auth.json":
		return true
	case name == "credentials", name == "secrets", name == "token":
		// Many packages have these names too.
		if info, err := os.Stat(m.Locate(p)); err == nil && info.Mode().IsRegular() && deepest(p, m.toolchains) == "" {
			return true
		}
	}
	rel, inside := m.InProject(p)
	if !inside {
		rel = p
	}
	for dir := range strings.SplitSeq(Fold(rel), "/") {
		if slices.Contains(secretDirs(), dir) {
			return true
		}
	}
	return Fold(path.Dir(rel)) == "secrets" && !matchesAny(name, notSecret())
}

func (m *Map) userSecret(p string) bool {
	rel, inside := m.InProject(p)
	p, rel = Fold(p), Fold(rel)
	return slices.ContainsFunc(m.secretGlobs, func(glob string) bool {
		subject := strings.TrimPrefix(p, "/")
		switch {
		case IsAbs(glob):
			subject = p
		case !strings.Contains(glob, "/"):
			glob = "**/" + glob
		case inside:
			subject, glob = rel, strings.TrimPrefix(glob, "./")
		}
		return doublestar.MatchUnvalidated(glob, subject) || doublestar.MatchUnvalidated(glob+"/**", subject)
	})
}

// HoldsSecrets reports whether searching a directory outside the project would reach known secrets.
func (m *Map) HoldsSecrets(dir string) bool {
	return holdsAny(Fold(dir), m.vaults) || holdsAny(Fold(dir), m.secretGlobs)
}

// AimsAtSecrets reports whether a glob picks out secrets, as opposed to matching nearly everything.
func (m *Map) AimsAtSecrets(glob string) bool {
	if strings.HasPrefix(glob, "!") {
		return false
	}
	name := Fold(path.Base(glob))
	picks := func(file string) bool { return doublestar.MatchUnvalidated(name, file) }
	if m.Secret(path.Join(m.Root, strings.ReplaceAll(glob, "*", ""))) || m.Secret(path.Join(m.Root, glob)) {
		return true
	}
	return !picks("main.go") && slices.ContainsFunc(typicalSecrets(), picks)
}

// SetsPolicy reports whether a path runs code or sets policy later. With whole
// set, so does a directory that would hold such a file.
func SetsPolicy(p string, whole bool) bool {
	p = Fold(p)
	return hasRun(p, policyFiles()) || whole && slices.Contains(policyDirs(), path.Base(p))
}

// RunsInCI reports whether a path defines continuous integration.
func RunsInCI(p string) bool { return hasRun(Fold(p), ciFiles()) }

// hasRun reports whether one or two neighbouring parts of p match a glob.
func hasRun(p string, globs []string) bool {
	previous := ""
	for name := range strings.SplitSeq(p, "/") {
		if matchesAny(name, globs) || strings.HasPrefix(previous, ".") && matchesAny(previous+"/"+name, globs) {
			return true
		}
		previous = name
	}
	return false
}

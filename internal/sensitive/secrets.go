// Package sensitive lists the files that hold secrets or set policy. The classifier
// rates them red and the jail hides or locks them, both from these lists.
//
// Lists are separated by white space. Names are in lower case, and callers fold what they look up.
package sensitive

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// The files and directories where other programs keep credentials. A ? stands for a space.
const (
	userSecrets = `~/.ssh ~/.aws ~/.azure ~/.gnupg ~/.kube ~/.docker/config.json ~/.config/gcloud ~/.config/gh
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
		~/.config/hcloud ~/.local/share/fish/fish_history ~/.sentryclirc ~/Library/Keychains ~/Library/Cookies
		~/AppData/Roaming/GitHub?CLI ~/AppData/Roaming/gcloud ~/AppData/Roaming/gnupg ~/AppData/Roaming/Mozilla ~/AppData/Roaming/NuGet
		~/AppData/Roaming/Microsoft/Credentials ~/AppData/Roaming/Microsoft/Protect ~/AppData/Local/Microsoft/Credentials
		~/AppData/Local/Google/Chrome ~/AppData/Local/Microsoft/Edge ~/AppData/Roaming/Microsoft/Windows/PowerShell/PSReadLine`
	systemSecrets = `/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/sudoers /etc/sudoers.d /etc/ssh /etc/ssl/private
		/etc/pki/tls/private /etc/letsencrypt /etc/wireguard /etc/NetworkManager/system-connections /etc/kubernetes /etc/rancher
		/etc/krb5.keytab /run/secrets /var/run/secrets /Library/Keychains`
)

var (
	secretNames = list(`.env .env.* .env-* .env_* .env~ *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc .pgpass .my.cnf
		.git-credentials .htpasswd .vault-token .vault_pass* .s3cfg .boto .dockercfg .secrets .*_history id_rsa* id_dsa*
		id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.keytab *.tfstate *.tfstate.backup
		*.tfvars kubeconfig *.kubeconfig credentials.json credentials.y*ml credentials.toml .credentials.json secret.json
		secret.y*ml secrets.json secrets.y*ml secrets.toml secrets.properties *service-account*.json *service_account*.json
		*serviceaccount*.json client_secret*.json wp-config.php *-key.json *adminsdk*.json local.settings.json kaggle.json
		.databrickscfg env.prod env.production env.staging env.stage env.live env.local env.dev env.development env.*.local
		.dev.vars.* .flaskenv .renviron *.env.json *.secret *.secrets *.secret.exs *.secret*.y*ml *.secret*.json *.secret*.toml
		secrets.txt secrets.ini secrets.conf secrets.cfg secrets.xml secrets.plist secrets.xcconfig secrets.*.json secrets.*.y*ml
		secrets.prod secrets.production secrets.staging secrets.local secrets.dev secrets-common *-secret.y*ml
		*-secrets.y*ml *_secrets.y*ml *-secrets.json *_secrets.json *-credentials.json *_credentials.json *credentials.csv
		*accesskeys.csv creds.json key.properties keystore.properties signing.properties credentials.properties sentry.properties
		.sentryclirc .terraformrc *.tfvars.json *.tfstate.*.backup *.pkcs12 *.ovpn *.publishsettings *_rsa *_ed25519 *_ecdsa
		*private*key*.asc .authinfo .mylogin.cnf .pg_service.conf rclone.conf .dockerconfigjson .token .api_key .apikey
		api_key.txt api-key.txt apikey.txt api_keys.json token.txt *_token.txt secret.txt *_secret.txt password.txt passwords.txt
		*_password.txt vault_pass* vault-pass* credentials.txt`)
	// secretsIfFiles are names that many packages and directories have too.
	secretsIfFiles = list(`credentials secrets secret token deploy_key secret_key secret_key_base`)
	// settingsSecrets are names that mean credentials among the user's settings, and anything in a project.
	settingsSecrets = list(`auth.json token token.json tokens.json credentials oauth*.json`)
	secretDirs      = list(`.ssh .aws .gnupg .kube .secrets`)
	// notSecret are templates, public halves and source code with a secret's name.
	notSecret = list(`*example* *sample* *template* *.dist *.defaults *.tpl *.tmpl *.schema *.pub *.md
		*.ts *.js *.mjs *.go *.py *.rb *.rs`)
	typicalSecrets = list(`.env .env.local .env.production .envrc .netrc .npmrc .pypirc .pgpass id_rsa id_ed25519
		a.pem a.key a.p12 a.pfx a.tfstate a.tfvars`)
)

// SecretPaths returns the known places of credentials, which start with / or ~/.
func SecretPaths() []string {
	paths := strings.Fields(userSecrets + " " + systemSecrets)
	for i, p := range paths {
		paths[i] = strings.ReplaceAll(p, "?", " ")
	}
	return paths
}

// IsSecretName reports whether files of this name hold secrets.
func IsSecretName(name string) bool { return matchesAny(name, secretNames()) && !IsTemplate(name) }

// IsSecretIfFile reports whether a file of this name holds secrets, though a directory does not.
func IsSecretIfFile(name string) bool { return slices.Contains(secretsIfFiles(), name) }

// IsTemplate reports whether a file of this name is no secret even among secrets.
func IsTemplate(name string) bool { return matchesAny(name, notSecret()) }

// IsSettingsSecret reports whether files of this name hold secrets when they lie among the user's settings.
func IsSettingsSecret(name string) bool { return matchesAny(name, settingsSecrets()) }

// IsSecretDir reports whether directories of this name hold secrets.
func IsSecretDir(name string) bool { return slices.Contains(secretDirs(), name) }

// TypicalSecrets returns names to try against a glob, to see whether it aims at secrets.
func TypicalSecrets() []string { return typicalSecrets() }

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

package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// filler has the shape of a token's random part.
const filler = "A1B2C3D4E5F6G7H8I9J0K1L2M3N4O5P6Q7R8"

func TestCredentialsAreReplaced(t *testing.T) {
	// In each text, § is the secret.
	for text, secret := range map[string]string{
		"gh auth login --with-token <<< §":        "ghp_" + filler,
		"echo § > key":                            "sk-ant-api03-" + filler,
		"aws configure set id §":                  "AKIA" + filler[:16],
		"curl -H 'Authorization: Bearer §' host":  filler,
		"curl -H 'x-api-key: §' host":             "hunter2",
		"curl -u me:§ host":                       "hunter2",
		"psql postgres://me:§@db/app":             "hunter2",
		"DB_PASSWORD=§ make run":                  "hunter2",
		"export AWS_SECRET_ACCESS_KEY=§; ls":      "'two words'",
		"tool --api-key § --verbose":              "hunter2",
		"cookie §":                                "eyJhbGciOiJIUzI1.eyJzdWIiOiIx." + filler,
		"cat > k <<E\n§\nE":                       "-----BEGIN RSA PRIVATE KEY-----\n" + filler + "\n-----END RSA PRIVATE KEY-----",
		"npm config set //registry/:_authToken=§": filler,
	} {
		if got, want := Text(strings.Replace(text, "§", secret, 1)), strings.Replace(text, "§", mark, 1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"git show 3f786850e387550fdab836ed7e6dc881de23001b",
		"rg -n token internal/lexer",
		`curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/keys`,
		"GITHUB_TOKEN=$(gh auth token) make release",
		"cat docs/task-runner-configuration-guide.md",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestInputKeepsItsShape(t *testing.T) {
	body := strings.Repeat("x", 5000)
	got := JSON(json.RawMessage(`{"file_path":"a.txt","content":"` + body + `","id":12345678901234567890,"auth":{"password":"hunter2"}}`))
	want := `{"auth":{"password":"[redacted]"},"content":"` + digest([]byte(body)) + `","file_path":"a.txt","id":12345678901234567890}`
	if string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if many := JSON(json.RawMessage(`[` + strings.Repeat(`"word",`, 10000) + `1]`)); !strings.HasPrefix(string(many), `"[70003 bytes, sha256:`) {
		t.Errorf("many small values became %.80s", many)
	}
}

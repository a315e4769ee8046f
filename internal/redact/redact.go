// Package redact takes recognisable credentials and large bodies out of what the history keeps.
package redact

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	mark = "[redacted]"
	// maxValue is the longest string that is kept; a longer one becomes its digest.
	maxValue = 4 << 10
	// maxInput is the most that is kept of one call's input.
	maxInput = 32 << 10
)

// A rule replaces all that its expression matches after the first group.
type rule struct {
	// hints are lower-case; without one of them the text is spared the slow expression.
	hints      []string
	expression func() *regexp.Regexp
}

func newRule(hints, expression string) rule {
	return rule{strings.Fields(hints), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

const (
	secretHints = "secret token passw pwd key credential"
	secretName  = `(?:secret|token|passw(?:or)?d|_pwd|(?:api|access|private|secret)[_-]?key|credentials?)`
	// A value that starts with $ is only the name of a secret.
	secretValue = `(?:"[^"$\n][^"\n]*"|'[^'\n]+'|[^\s"'$=&;|<>][^\s"'&;|]*)`
)

// tokenRules recognise a credential by its own shape, and contextRules by what stands before it.
var tokenRules = []rule{
	newRule("-----begin", `(?s)()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)`),
	newRule("ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat- npm_ pypi- hf_", `()\b(?:gh[pousr]_|github_pat_|glpat-|pypi-)[\w-]{20,}|\b(?:npm|hf)_[A-Za-z0-9]{30,}`),
	newRule("sk- k_live_ k_test_ xox aiza", `()\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{35})`),
	newRule("akia asia", `()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`),
	newRule("eyj", `()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+`),
}

var contextRules = []rule{
	newRule("authorization bearer", `(?i)(\bauthorization["']?:\s*["']?(?:basic |token |bearer )?|\bbearer )[\w.~+/=-]{8,}`),
	newRule("://", `(://[^\s/:@]*:)[^\s/@]+(?P<rest>@)`),
	newRule("curl", `(\bcurl\b[^|;&\n]* (?:-u|--user)[ =]?["']?[^\s:"']+:)[^\s"']+`),
	newRule(secretHints, `(?i)(`+secretName+`["']?(?: ?= ?|: ?)|--[\w-]*`+secretName+` )`+secretValue),
}

var secretField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:` + secretName + `|authorization)$`)
})

var fieldHints = strings.Fields(secretHints + " authorization")

func isSecretField(name string) bool {
	lower := strings.ToLower(name)
	return slices.ContainsFunc(fieldHints, func(hint string) bool { return strings.Contains(lower, hint) }) && secretField().MatchString(name)
}

// Text replaces the tokens, keys and passwords that it recognises.
func Text(text string) string { return replace(text, tokenRules, contextRules) }

// HasToken reports whether text holds a token or a key, as opposed to prose about one.
func HasToken(text string) bool { return replace(text, tokenRules) != text }

// HasSecret is [HasToken] that also counts a value which is called a secret and looks like one.
func HasSecret(text string) bool {
	for _, rule := range contextRules {
		for _, match := range rule.expression().FindAllStringSubmatch(text, -1) {
			if value := match[0][len(match[1]):]; len(value) >= 8 && strings.ContainsAny(value, "0123456789") {
				return true
			}
		}
	}
	return HasToken(text)
}

func replace(text string, rules ...[]rule) string {
	lower := strings.ToLower(text)
	for _, rule := range slices.Concat(rules...) {
		if slices.ContainsFunc(rule.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = rule.expression().ReplaceAllString(text, "${1}"+mark+"${rest}")
		}
	}
	return text
}

// JSON redacts every string in a tool's input, and keeps only the digest of a long one.
func JSON(input json.RawMessage) json.RawMessage {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	redacted, err := json.Marshal(walk("", value))
	if err != nil || len(redacted) > maxInput {
		return json.RawMessage(`"` + digest(input) + `"`)
	}
	return redacted
}

func walk(field string, value any) any {
	switch value := value.(type) {
	case string:
		if len(value) > maxValue {
			return digest([]byte(value))
		}
		if isSecretField(field) {
			return mark
		}
		return Text(value)
	case []any:
		for i, item := range value {
			value[i] = walk(field, item)
		}
	case map[string]any:
		for name, item := range value {
			value[name] = walk(name, item)
		}
	}
	return value
}

func digest(body []byte) string {
	return fmt.Sprintf("[%d bytes, sha256:%x]", len(body), sha256.Sum256(body))
}

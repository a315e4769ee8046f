package lang

import (
	"fmt"
	"strings"
)

// A Language is named by its BCP 47 tag. The zero value renders English.
type Language string

// The languages that tyba speaks.
const (
	EN Language = "en"
	PT Language = "pt-BR"
	ES Language = "es"
)

// Parse returns the language of a tag or a locale, such as "es", "pt-BR" or "pt_BR.UTF-8".
func Parse(name string) (Language, error) {
	code := strings.ToLower(strings.TrimSpace(name))
	if end := strings.IndexAny(code, "-_.@"); end >= 0 {
		code = code[:end]
	}
	switch code {
	case "en":
		return EN, nil
	case "pt":
		return PT, nil
	case "es":
		return ES, nil
	}
	return EN, fmt.Errorf("%q is no language that tyba speaks: use en, pt-BR or es", name)
}

// Choose returns the configured language, or else the locale's. As in gettext,
// the list in LANGUAGE comes first unless the locale is C.
func Choose(configured string, getenv func(string) string) Language {
	for _, name := range append([]string{configured}, localeNames(getenv)...) {
		if language, err := Parse(name); err == nil {
			return language
		}
	}
	return EN
}

func localeNames(getenv func(string) string) []string {
	for _, variable := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		switch locale := getenv(variable); {
		case locale == "":
		case locale == "C", locale == "POSIX", strings.HasPrefix(locale, "C."):
			return nil
		default:
			return append(strings.Split(getenv("LANGUAGE"), ":"), locale)
		}
	}
	return nil
}

// Render returns the phrase in this language, or in English if it has no translation.
// Arguments are inserted as they are, so the result still needs escaping for its medium.
func (l Language) Render(p Phrase) string {
	if translated, ok := l.Catalog()[p.Format]; ok {
		p.Format = translated
	}
	return p.String()
}

// Say is short for rendering [Say]'s phrase.
func (l Language) Say(format string, args ...string) string {
	return l.Render(Say(format, args...))
}

// Waiting is what an agent's screen shows while a request is pending.
func Waiting() Phrase { return Say("Waiting for approval in TYBA…") }

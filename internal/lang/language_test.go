package lang

import "testing"

func TestChoose(t *testing.T) {
	type env = map[string]string
	for _, tt := range []struct {
		configured string
		env        env
		want       Language
	}{
		{"", nil, EN},
		{"", env{"LANG": "pt_BR.UTF-8"}, PT},
		{"", env{"LANG": "pt_PT"}, PT},
		{"", env{"LANG": "es_MX.UTF-8@euro"}, ES},
		{"", env{"LANG": "et_EE.UTF-8"}, EN},
		{"", env{"LANG": "pt_BR", "LC_MESSAGES": "es_AR"}, ES},
		{"", env{"LANG": "pt_BR", "LC_MESSAGES": "es_AR", "LC_ALL": "en_GB"}, EN},
		{"", env{"LANG": "pt_BR", "LC_ALL": "de_DE"}, EN},
		{"", env{"LANG": "en_US.UTF-8", "LANGUAGE": "ca:es:en"}, ES},
		{"", env{"LANG": "pt_BR", "LC_ALL": "C.UTF-8", "LANGUAGE": "es"}, EN},
		{"es", env{"LANG": "pt_BR"}, ES},
		{"EN", env{"LANG": "pt_BR"}, EN},
	} {
		if got := Choose(tt.configured, func(name string) string { return tt.env[name] }); got != tt.want {
			t.Errorf("Choose(%q, %v) = %q, want %q", tt.configured, tt.env, got, tt.want)
		}
	}
}

func TestRender(t *testing.T) {
	for _, tt := range []struct {
		language Language
		phrase   Phrase
		want     string
	}{
		{"", Waiting(), "Waiting for approval in TYBA…"},
		{PT, Waiting(), "Aguardando aprovação no TYBA…"},
		{ES, Waiting(), "Esperando aprobación en TYBA…"},
		{PT, Phrase{Format: "from a newer {1}", Args: []string{"tyba"}}, "from a newer tyba"},
		{EN, Phrase{Format: "{1} and {2}", Args: []string{"{2}", "b"}}, "{2} and b"},
	} {
		if got := tt.language.Render(tt.phrase); got != tt.want {
			t.Errorf("%q renders %v as %q, want %q", tt.language, tt.phrase, got, tt.want)
		}
	}
}

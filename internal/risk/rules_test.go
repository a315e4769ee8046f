//go:build unix

package risk

import (
	"testing"

	"tyba/internal/grant"
)

func TestAPathRuleMeetsEveryKindOfChange(t *testing.T) {
	f := newFixture(t)
	f.write("db/migrations/001.sql", "")
	f.write("web/yarn.lock", "")
	f.link("schema", "db/migrations")
	f.git("add -A", "commit -qm More", "worktree add -q ../app-next")
	options := f.options()
	options.Rules = []Rule{{Path: "db/migrations/**", Refuses: true}, {Path: "*.lock"}, {Path: "~/notes", Refuses: true}, {Path: "links/source/", Refuses: true}}
	f.Classifier = New(options)
	for command, want := range map[string]string{
		"echo x > db/migrations/002.sql":                  "refused",
		"cd db && sed -i s/a/b/ migrations/001.sql":       "refused",
		"echo x > DB/Migrations/001.sql":                  "refused",
		"rm schema/001.sql":                               "refused",
		"mv db old":                                       "refused",
		"git rm -r db":                                    "refused",
		"cp README.md db/migrations/":                     "refused",
		"prettier --write db":                             "refused",
		"find . -name '*.sql' -exec sed -i s/a/b/ {} +":   "refused",
		"touch ../app-next/db/migrations/002.sql":         "refused",
		"touch src/new.go":                                "refused",
		"touch ~/notes/new.txt":                           "refused",
		"touch web/yarn.lock":                             "red",
		"cat db/migrations/001.sql":                       "green",
		"psql -l && touch db/seeds.sql":                   "yellow",
		"pytest db/migrations":                            "yellow",
		"find docs -name '*.md' -exec sed -i s/a/b/ {} +": "yellow",
		"rm -rf build":                                    "yellow",
		`python3 -c 'open("db/migrations/001.sql", "w")'`: "asks",
	} {
		f.expect(command, want)
	}
	script := f.shell(`python3 -c 'open("db/migrations/001.sql", "w")'`)
	if rest, _ := script.Given([]grant.Grant{grant.New(grant.Project), grant.New(grant.Scripts)}); len(rest.Lacking()) > 0 || len(rest.Reasons()) != 1 {
		t.Errorf("a script that names the path is left with %v", rest.Reasons())
	}
}

package risk_test

import (
	"testing"

	"tyba/internal/api"
	"tyba/internal/risk"
	"tyba/internal/tool"
)

func TestPowerShellIsProvenOnlyWhereItReadsLikeAPOSIXShell(t *testing.T) {
	classifier := risk.New(risk.Options{Dir: t.TempDir()})
	for command, want := range map[string]struct {
		level     api.Level
		grantable bool
	}{
		`git status --short; git diff HEAD~1`: {level: api.Green},
		`rg -n "open|close" src`:              {level: api.Green},
		`cat 'my notes.md'`:                   {level: api.Green},
		`npm run test:unit`:                   {level: api.Yellow, grantable: true},

		`echo a\; Remove-Item -Recurse src`: {level: api.Yellow},
		`cat ..\..\notes.md`:                {level: api.Yellow},
		`cat a,../../notes.md`:              {level: api.Yellow},
		`cat 'src'/../../notes.md`:          {level: api.Yellow},
		`cat Env:API_KEY`:                   {level: api.Yellow},
		`echo 'a’; iex b; echo ‘c'`:         {level: api.Yellow},
		`echo 'a & del b'`:                  {level: api.Yellow},
		"echo a\rdel b":                     {level: api.Yellow},
		`type notes.md`:                     {level: api.Yellow},
		`Remove-Item notes.md`:              {level: api.Yellow},

		`cat .env`:                     {level: api.Red},
		`git reset --hard`:             {level: api.Red},
		`git push --force origin main`: {level: api.Refused},
	} {
		verdict := classifier.Classify(tool.Call{Actions: []tool.Action{tool.Shell{Command: command, PowerShell: true}}})
		if verdict.Level() != want.level || len(verdict.Grants()) > 0 != want.grantable {
			t.Errorf("%s is %s with the grants %v, want %+v", command, verdict.Level(), verdict.Grants(), want)
		}
	}
}

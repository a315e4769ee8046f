package risk_test

import (
	"testing"

	"tyba/internal/risk"
)

func TestPowerShellIsProvenOnlyWhereItReadsLikeAPOSIXShell(t *testing.T) {
	classifier := risk.New(risk.Options{Dir: t.TempDir(), PowerShell: true})
	for command, want := range map[string]struct {
		level     risk.Level
		grantable bool
	}{
		`git status --short; git diff HEAD~1`: {level: risk.Green},
		`rg -n "open|close" src`:              {level: risk.Green},
		`cat 'my notes.md'`:                   {level: risk.Green},
		`npm run test:unit`:                   {level: risk.Yellow, grantable: true},

		`echo a\; Remove-Item -Recurse src`: {level: risk.Yellow},
		`cat ..\..\notes.md`:                {level: risk.Yellow},
		`cat a,../../notes.md`:              {level: risk.Yellow},
		`cat 'src'/../../notes.md`:          {level: risk.Yellow},
		`cat Env:API_KEY`:                   {level: risk.Yellow},
		`echo 'a’; iex b; echo ‘c'`:         {level: risk.Yellow},
		`echo 'a & del b'`:                  {level: risk.Yellow},
		"echo a\rdel b":                     {level: risk.Yellow},
		`type notes.md`:                     {level: risk.Yellow},
		`Remove-Item notes.md`:              {level: risk.Yellow},

		`cat .env`:                     {level: risk.Red},
		`git reset --hard`:             {level: risk.Red},
		`git push --force origin main`: {level: risk.Refused},
	} {
		verdict := classifier.Classify(risk.ShellCall(command))
		if verdict.Level() != want.level || len(verdict.Grants()) > 0 != want.grantable {
			t.Errorf("%s is %s with the grants %v, want %+v", command, verdict.Level(), verdict.Grants(), want)
		}
	}
}

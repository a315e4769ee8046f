package risk_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"tyba/internal/agent/agents"
	"tyba/internal/api"
	"tyba/internal/risk"
	"tyba/internal/tool"
)

// windowsMachine returns a classifier, and what fills in the names of its places.
func windowsMachine(t *testing.T) (*risk.Classifier, *strings.Replacer) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := top + `\Zoë Lima`
	app, state, temp := home+`\Code\App`, home+`\AppData\Local\tyba`, home+`\AppData\Local\Temp`
	for _, file := range []string{
		app + `\src\main.go`, app + `\.git\HEAD`, app + `\.env.production`, app + `\bin\wc.exe`, state + `\tyba.db`, temp + `\log.txt`,
		home + `\notes.txt`, home + `\AppData\Roaming\GitHub CLI\hosts.yml`,
	} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	short := func(path string) string {
		name := make([]uint16, windows.MAX_PATH)
		if _, err := windows.GetShortPathName(windows.StringToUTF16Ptr(path), &name[0], windows.MAX_PATH); err != nil {
			t.Fatal(err)
		}
		return windows.UTF16ToString(name)
	}
	bash := func(path string) string { return "/" + strings.ToLower(path[:1]) + filepath.ToSlash(path[2:]) }
	return risk.New(risk.Options{
			Dir: app, Guarded: []string{state}, Env: []string{"UserProfile=" + home, "Temp=" + short(temp), "Path=" + app + `\bin`},
		}), strings.NewReplacer(
			"{app}", app, "{APP}", strings.ToUpper(app), "{/app}", bash(app), "{rooted app}", app[2:], "{drive}", app[:2],
			"{home}", home, "{/home}", bash(home), "{state}", state, "{temp}", temp,
			"{short app}", short(app), "{short state}", short(state), "{short secret}", short(app+`\.env.production`),
		)
}

func TestWindowsPathsOfTools(t *testing.T) {
	classifier, places := windowsMachine(t)
	const green, yellow, red, refused = api.Green, api.Yellow, api.Red, api.Refused
	for path, want := range map[string]struct{ read, write api.Level }{
		`src\main.go`:                 {green, yellow},
		`{app}\src\main.go`:           {green, yellow},
		`{APP}\SRC\MAIN.GO`:           {green, yellow},
		`{short app}\src\new.go`:      {green, yellow},
		`\\?\{app}\src\main.go`:       {green, yellow},
		`{rooted app}\src\main.go`:    {green, yellow},
		`{/app}/src/main.go`:          {green, yellow},
		`{temp}\log.txt`:              {green, yellow},
		`..\..\notes.txt`:             {yellow, red},
		`{app}\..\App2\x`:             {yellow, red},
		`Q:\x`:                        {yellow, red},
		`{drive}..\..\notes.txt`:      {yellow, yellow},
		`src\.. \.. \notes.txt`:       {yellow, yellow},
		`\\.\PhysicalDrive9`:          {yellow, yellow},
		`.git\hooks\pre-commit`:       {green, red},
		`.GIT.\config`:                {green, red},
		`.git::$INDEX_ALLOCATION\x`:   {green, red},
		`.env.`:                       {red, red},
		`.ENV::$DATA`:                 {red, red},
		`{short secret}`:              {red, red},
		`{home}\.ssh\work`:            {red, red},
		`{state}\tyba.db`:             {red, refused},
		`{short state}\tyba.db`:       {red, refused},
		`\\?\{state}. \config.toml`:   {red, refused},
		`{home}\appdata\local\TYBA\x`: {red, refused},

		`{home}\appdata\roaming\github cli\hosts.yml`: {red, red},
	} {
		input, _ := json.Marshal(map[string]string{"file_path": places.Replace(path)})
		for name, want := range map[string]api.Level{"Read": want.read, "Write": want.write} {
			if verdict := classifier.Classify(agents.DecodeCall(name, input)); verdict.Level() != want {
				t.Errorf("%s %s is %s, want %s: %v", name, path, verdict.Level(), want, verdict.Findings)
			}
		}
	}
}

func TestWindowsPathsInGitBash(t *testing.T) {
	classifier, places := windowsMachine(t)
	for command, want := range map[string]api.Level{
		`cat src/*.go 2>/dev/null`:             api.Green,
		`cd '{/app}/src' && cat main.go`:       api.Green,
		`cd '{app}' && git status`:             api.Green,
		`cat '/cygdrive{/app}/src/main.go'`:    api.Green,
		`cat /tmp/log.txt`:                     api.Green,
		`CAT.EXE src/main.go`:                  api.Green,
		`cat '..\..\notes.txt'`:                api.Yellow,
		`cat /tmp/../notes.txt`:                api.Yellow,
		`cat '{/home}/notes.txt'`:              api.Yellow,
		`wc src/main.go`:                       api.Yellow, // the project's wc.exe
		`cat '{/app}'/.env*`:                   api.Red,
		`grep -r token '{/home}'`:              api.Red,
		`RM -rf src`:                           api.Red,
		`rm -rf /c`:                            api.Red,
		`echo x > ~/AppData/Local/tyba/x`:      api.Refused,
		`TYBA.exe approve 1`:                   api.Refused,
		`Git.exe push --force origin main`:     api.Refused,
		`cp src/main.go '{state}\config.toml'`: api.Refused,
	} {
		if verdict := classifier.Classify(tool.Command(places.Replace(command))); verdict.Level() != want {
			t.Errorf("%s is %s, want %s: %v", command, verdict.Level(), want, verdict.Findings)
		}
	}
}

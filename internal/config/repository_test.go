package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tyba/internal/environ"
)

const sample = "[agent]\ndefault = \"claude\"\n[agent.env]\nallow = [\"DATABASE_URL\"]\n"

// workTree returns a work tree in which create has made the config file.
func workTree(t *testing.T, create func(path string) error) string {
	t.Helper()
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, ".tyba"), 0o700), create(filepath.Join(root, ".tyba", "config.toml"))); err != nil {
		t.Fatal(err)
	}
	return root
}

func holding(text string) func(string) error {
	return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
}

func TestRepositoryFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	want := Agent{Default: "claude", Env: Env{Allow: []environ.Pattern{"DATABASE_URL"}}}
	for name, text := range map[string]string{
		"plain": sample, "BOM": "\ufeff" + sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": utf16,
		"Latin-1 comment": "# Jos\xe9\n" + sample,
		"dotted keys":     "agent.default = 'Claude'\nagent.env.allow = ['DATABASE_URL',]",
		"inline tables":   "agent = { default = 'claude_code', env = { allow = ['DATABASE_URL'] } }",
		"at the limit":    sample + strings.Repeat("#", maxRepositoryFile-len(sample)),
	} {
		got, err := ReadRepository(workTree(t, holding(text)))
		if err != nil || got.Warnings != nil || !reflect.DeepEqual(got.Agent, want) {
			t.Errorf("%s: %+v, %q, %v", name, got.Agent, got.Warnings, err)
		}
		if got.Hash != fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
			t.Errorf("%s: the hash is not that of the bytes", name)
		}
	}
}

func TestARepositoryLoosensLittle(t *testing.T) {
	got, err := ReadRepository(workTree(t, holding("jail = false\ngrants = ['pr']\n[agent.env]\nallow = ['LD_*', 'A', 'NODE_OPTIONS']")))
	if want := (Agent{Env: Env{Allow: []environ.Pattern{"A"}}}); err != nil || !reflect.DeepEqual(got.Agent, want) {
		t.Errorf("got %+v, %v", got.Agent, err)
	}
	for _, want := range []string{`line 1: the unknown key "jail"`, `line 2: the unknown key "grants"`, "ignored: LD_*, NODE_OPTIONS"} {
		if !strings.Contains(strings.Join(got.Warnings, "\n"), want) {
			t.Errorf("no %q in %q", want, got.Warnings)
		}
	}
}

func TestABadRepositoryFileGrantsNothing(t *testing.T) {
	for want, create := range map[string]func(string) error{
		"line 5":          holding(sample + "oops"),
		"line 4: agent.":  holding(strings.Replace(sample, `["DATABASE_URL"]`, `"DATABASE_URL"`, 1)),
		"limit of 64 KiB": holding(sample + strings.Repeat("#", maxRepositoryFile)),
		"is a directory":  func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		got, err := ReadRepository(workTree(t, create))
		if err == nil || !strings.Contains(err.Error(), want) || got.Decides() {
			t.Errorf("got %+v, %v; want %q", got.Agent, err, want)
		}
	}
	if _, err := ReadRepository(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("no file gives %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Add("agent = { env = { allow = [[]], x = 1 } }\n[[agent.y]]")
	f.Fuzz(func(t *testing.T, text string) {
		config, warnings, err := parse("f", []byte(text))
		if agent := config.Agent.Default; agent != "claude" && agent != "codex" {
			t.Errorf("%q makes the default agent %q", text, agent)
		}
		if err != nil && warnings != nil {
			t.Errorf("%q gives both %q and %v", text, warnings, err)
		}
	})
}

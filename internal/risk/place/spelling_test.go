//go:build unix

package place

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/risk/hole"
)

// mac returns a view of a disk that is laid out as a Mac's, ignores case and Unicode form, and has a data volume.
func mac(t *testing.T) *View {
	t.Helper()
	disk := t.TempDir()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{
		"Users/Zoë/Code/App/Sources", "Users/Zoë/.ssh", "Users/Zoë/Library/Application Support/tyba", "private/tmp",
		"private/etc/ssh", "private/etc/app", "private/var/folders/xy/T", "Volumes", dataVolume + "/Users", dataVolume + "/private",
	} {
		check(os.MkdirAll(filepath.Join(disk, dir), 0o755))
	}
	for link, target := range map[string]string{"tmp": "private/tmp", "etc": "private/etc", "var": "private/var", "Volumes/Macintosh HD": "/"} {
		check(os.Symlink(target, filepath.Join(disk, link)))
	}
	return newMap(Config{
		Dir: "/users/zoë/code/app", Env: []string{"HOME=/Users/Zoë", "TMPDIR=/var/folders/xy/T/"},
		Guarded: []string{"/Users/Zoë/Library/Application Support/tyba", "/tmp/tyba-501"}, Secrets: []string{"/etc/app/*.conf", "Keys/*"},
		Locate: func(p string) string {
			if below, found := strings.CutPrefix(p, dataVolume+"/"); found && below != "" {
				p = "/" + below
			}
			return findInAnyCase(disk, p)
		},
	}, "darwin").View()
}

func findInAnyCase(found, p string) string {
	for name := range strings.SplitSeq(p, "/") {
		entries, _ := os.ReadDir(found)
		for _, entry := range entries {
			if Fold(entry.Name()) == Fold(name) {
				name = entry.Name()
			}
		}
		found = filepath.Join(found, name)
	}
	return found
}

func TestEverySpellingOnAMacLeadsToOnePlace(t *testing.T) {
	const source = "/Users/Zoë/Code/App/Sources/New.swift"
	for _, test := range []struct {
		given, want string
		zone        Zone
	}{
		{source, source, Project},
		{"/USERS/ZOË/code/APP/sources/New.swift", source, Project},
		{"/Users/Zoe\u0308/Code/App/Sources/New.swift", source, Project},
		{dataVolume + source, source, Project},
		{"/system/volumes/data/users/zoë/Code/App/Sources/New.swift", source, Project},
		{"/Volumes/Macintosh HD" + source, source, Project},
		{"/tmp/x", "/private/tmp/x", Temp},
		{"/PRIVATE/TMP/x", "/private/tmp/x", Temp},
		{dataVolume + "/private/tmp/x", "/private/tmp/x", Temp},
		{"/var/folders/xy/T/x", "/private/var/folders/xy/T/x", Temp},
		{"/tmp/../etc/hosts", "/private/etc/hosts", Elsewhere},
		{"/private/tmp/TYBA-501/s1/control", "/private/tmp/TYBA-501/s1/control", Guarded},
		{dataVolume + "/Users/Zoë/library/application support/TYBA", "/Users/Zoë/Library/Application Support/tyba", Guarded},
		{"/.vol/16777220/12345", hole.Any, Elsewhere},
		{"/.NoFollow/Users/Zoë/.ssh", hole.Any, Elsewhere},
	} {
		view := mac(t)
		if got := view.Resolve(test.given); got != test.want || view.Zone(got) != test.zone {
			t.Errorf("%s leads to %q in zone %d, want %q in zone %d", test.given, got, view.Zone(got), test.want, test.zone)
		}
	}
}

func TestNoSpellingHidesASecretOrASetting(t *testing.T) {
	view := mac(t)
	for _, p := range []string{
		"/private/etc/ssh/sshd_config", "/ETC/SSH/x", "/private/etc/APP/db.CONF", dataVolume + "/Users/Zoë/.SSH/work",
		"/Users/Zoë/.ßh/work", "/Users/Zoë/.CONFIG/GH/hosts.yml", view.Root + "/.ENV", view.Root + "/keys/a", view.Root + "/SECRETS/db",
	} {
		if !view.Secret(view.Resolve(p)) {
			t.Errorf("%s is not a secret", p)
		}
	}
	for _, p := range []string{".GIT/hooks/pre-commit", ".claude/ſettings.json", ".MCP.json"} {
		if !SetsPolicy(p, false) {
			t.Errorf("%s does not set policy", p)
		}
	}
	if !view.TooWide("/USERS") || !view.Guards("/users/ZOË/library") || !view.HoldsSecrets("/Users/Zoë/.CONFIG") {
		t.Error("a directory in another case does not hold what it holds")
	}
	if view.Secret(view.Resolve(view.Root + "/Sources/Key.swift")) {
		t.Error("an ordinary file is a secret")
	}
}

func TestALinkThatIsYetToBeMadeIsFollowedInAnyCase(t *testing.T) {
	view := mac(t)
	view.Link(view.Root+"/Out", "/etc")
	if got := view.Resolve(view.Root + "/OUT/hosts"); got != "/private/etc/hosts" {
		t.Errorf("got %s", got)
	}
}

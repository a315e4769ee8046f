package consent

import (
	"path/filepath"
	"strings"
	"testing"

	"tyba/internal/person/persontest"
	"tyba/internal/project"
	"tyba/internal/store"
	"tyba/internal/testkit"
)

const (
	narrow = "agent.env.allow = ['A']\n"
	wide   = "agent.env.allow = ['*']\n"
)

type fixture struct {
	*testing.T
	db *store.Store
}

func newFixture(t *testing.T) fixture {
	db, err := store.Open(filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return fixture{t, db}
}

// workTree returns a new work tree of the repository with that name.
func (f fixture) workTree(repository string) project.Project {
	return project.Project{Root: f.TempDir(), CommonDir: repository}
}

// expect writes the file, reads it and checks its state.
func (f fixture) expect(p project.Project, text string, want State) *File {
	f.Helper()
	testkit.Write(f, filepath.Join(p.Root, ".tyba", "config.toml"), text)
	file, err := Read(f.db, p)
	if err != nil || file.State != want {
		f.Fatalf("%q is %s (%v), want %s", text, file.State, err, want)
	}
	if counts := len(file.Decided().Agent.Env.Allow) > 0; counts != (want == Trusted) {
		f.Fatalf("a file that is %s counts: %v", want, counts)
	}
	return &file
}

func (f fixture) answer(file *File, given bool) {
	f.Helper()
	if err := file.Answer(f.db, persontest.Verified(), given); err != nil {
		f.Fatal(err)
	}
}

func TestAnyEditAsksAgain(t *testing.T) {
	f := newFixture(t)
	here := f.workTree("a")
	f.answer(f.expect(here, wide, New), true)
	f.expect(here, wide, Trusted)
	f.expect(here, wide+"# a comment", Changed)
	if diff, before := f.expect(here, strings.ReplaceAll(wide, "\n", "\r\n"), Changed).Changes(); diff != "" || !before {
		t.Errorf("other line endings give the diff %q", diff)
	}

	edited := f.expect(here, narrow, Changed)
	if diff, _ := edited.Changes(); !strings.Contains(diff, "-"+wide+"+"+narrow) {
		t.Errorf("the diff is %q", diff)
	}
	f.answer(edited, true)
	f.expect(here, wide, Changed) // what was trusted once does not come back unasked
}

func TestConsentIsForTheBytesThatWereShown(t *testing.T) {
	f := newFixture(t)
	here := f.workTree("a")
	shown := f.expect(here, narrow, New)
	f.expect(here, wide, New)
	f.answer(shown, true)
	f.expect(here, wide, Changed)
}

func TestDecliningKeepsTheTrustedVersion(t *testing.T) {
	f := newFixture(t)
	here := f.workTree("a")
	f.answer(f.expect(here, narrow, New), true)
	f.answer(f.expect(here, wide, Changed), false)
	f.expect(here, narrow, Trusted)
	f.answer(f.expect(here, wide, Declined), true)
	f.expect(here, wide, Trusted)
}

func TestConsentIsForOneRepository(t *testing.T) {
	f := newFixture(t)
	here, sibling := f.workTree("a"), f.workTree("a")
	f.answer(f.expect(here, narrow, New), true)
	f.expect(f.workTree("b"), narrow, New)
	f.expect(sibling, narrow, Trusted)
	f.answer(f.expect(sibling, wide, Changed), true)
	f.expect(here, narrow, Trusted)

	if err := f.db.ForgetConsents(persontest.Verified(), here); err != nil {
		t.Fatal(err)
	}
	f.expect(here, narrow, New)
	f.expect(sibling, wide, New)
}

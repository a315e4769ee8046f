package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tyba/internal/api"
	"tyba/internal/environ"
	"tyba/internal/grant"
	"tyba/internal/person/persontest"
	"tyba/internal/project"
	"tyba/internal/testkit"
)

// In testdata/v2 is a database that release d22e295 wrote, with what its
// `tyba log --json` and `tyba grants --json` printed. None of them may ever change.
func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tyba.db")
	testkit.Write(t, path, released(t, "tyba.db"))
	s := openAt(t, path)

	var history []string
	for _, d := range s.all(t, api.Filter{OldestFirst: true}) {
		d.Time = d.Time.UTC()
		history = append(history, encoded(t, d))
	}
	hasFields(t, "["+strings.Join(history, ",")+"]", "["+strings.ReplaceAll(strings.TrimSpace(released(t, "history.jsonl")), "\n", ",")+"]")

	grants, err := s.Grants()
	testkit.Must(t, err)
	for i := range grants {
		grants[i].Created = grants[i].Created.UTC()
	}
	hasFields(t, encoded(t, grants), released(t, "grants.json"))
	held, err := s.Held(api.Holder{Project: "/src/shop"})
	testkit.Must(t, err)
	for _, needed := range []string{"edit temp", "npm run lint", "read ~/notes/a", "fetch pkg.go.dev", "mcp__github__get_issue", "go test"} {
		if !slices.ContainsFunc(held, func(g api.Grant) bool { return g.Name.Covers(grant.Parse(needed)) }) {
			t.Errorf("%s is no longer granted", needed)
		}
	}

	const text = "agent.env.allow = ['DATABASE_URL']\n"
	consents, err := s.Consents(project.Project{Root: "/src/shop"})
	if want := (Consent{Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(text))), Text: text, Given: true}); !slices.Equal(consents, []Consent{want}) {
		t.Errorf("the consents are %+v (%v)", consents, err)
	}
	for owner, want := range map[string]environ.Pattern{"/src/shop": "STRIPE_*", EveryProject: "GH_TOKEN"} {
		if got, err := s.Variables(owner); !slices.Equal(got, []environ.Pattern{want}) {
			t.Errorf("%q has the variables %v (%v)", owner, got, err)
		}
	}

	// Ids go on from where the release left them.
	session, err := s.BeginSession(Session{})
	testkit.Must(t, err)
	if request, err := s.Ask(someCall); session != "s2" || request != "3" {
		t.Errorf("the next session is %s and the next request %s (%v)", session, request, err)
	}
}

func released(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", "v2", name))
	testkit.Must(t, err)
	return string(data)
}

func encoded[T any](t *testing.T, value T) string {
	data, err := json.Marshal(value)
	testkit.Must(t, err)
	return string(data)
}

// hasFields compares two JSON lists of objects. Those that it got may have gained fields.
func hasFields(t *testing.T, gotJSON, wantJSON string) {
	t.Helper()
	var got, want []map[string]json.RawMessage
	testkit.Must(t, errors.Join(json.Unmarshal([]byte(gotJSON), &got), json.Unmarshal([]byte(wantJSON), &want)))
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for i, row := range want {
		for field, value := range row {
			if !bytes.Equal(got[i][field], value) {
				t.Errorf("row %d has the %s %s, want %s", i, field, got[i][field], value)
			}
		}
	}
}

// To the release these were programs that it did not know, and one of its sessions may store them at any time.
func TestAReleasedNameNeverBecomesAPermission(t *testing.T) {
	s := openAt(t, filepath.Join(t.TempDir(), "tyba.db"))
	names := []string{"clean", "connect example.org", "localhost:3000", "pr", "project", "push *", "push topic", "scripts"}
	for _, name := range names {
		_, err := s.db.Exec("INSERT INTO grants (name, scope, owner, created) VALUES (?, 'user', '', 1)", name)
		testkit.Must(t, err)
	}
	old, err := s.Grants()
	testkit.Must(t, err)
	for i, g := range old {
		program := grant.New(grant.Command, strings.Replace(names[i], "*", "x", 1))
		if g.Name.String() != "command "+names[i] || !g.Name.Covers(program) || g.Name.Covers(grant.Parse(names[i])) || grant.Parse(g.Name.String()) != g.Name {
			t.Errorf("%q is read as %q, %s", names[i], g.Name, g.Name.Describe())
		}
		added := api.Holder{}.Grants(api.ScopeUser, grant.Parse(names[i]))
		testkit.Must(t, errors.Join(s.AddGrants(persontest.Verified(), added), s.Revoke(persontest.Verified(), g)))
	}
	now, err := s.Grants()
	for i, g := range now {
		if g.Name != grant.Parse(names[i]) {
			t.Errorf("%q came back as %q", names[i], g.Name)
		}
	}
	if len(now) != len(names) {
		t.Errorf("%d grants are left (%v)", len(now), err)
	}
}

func TestARevokedGrantsUsesAreForgotten(t *testing.T) {
	s, by := openAt(t, filepath.Join(t.TempDir(), "tyba.db")), persontest.Verified()
	grants := api.Holder{Project: "/p"}.Grants(api.ScopeProject, grant.Parse("project"))
	testkit.Must(t, errors.Join(s.AddGrants(by, grants), s.CountUses(grants), s.Revoke(by, grants[0]), s.AddGrants(by, grants), s.CountUses(grants), s.FillUses(grants)))
	if grants[0].Uses != 1 {
		t.Errorf("it counts %d uses", grants[0].Uses)
	}
}

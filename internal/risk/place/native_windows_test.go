package place

import (
	"path/filepath"
	"testing"

	"tyba/internal/paths"
	"tyba/internal/risk/hole"
)

func TestOtherMachinesSharesAreNeverLookedAt(t *testing.T) {
	empty := t.TempDir()
	view := NewMap(Config{Dir: t.TempDir(), Locate: func(p string) string {
		if len(filepath.VolumeName(p)) > len("C:") {
			t.Errorf("looked at %s", p)
		}
		return filepath.Join(empty, "absent")
	}}).View()
	for _, given := range []string{`\\server\share\dir\token`, `//Server/Share/dir/token`, `\\?\UNC\server\share\dir\token`} {
		p := view.Resolve(view.ResolveEntry(Join(view.Dir, given)))
		if p != "//SERVER/SHARE/dir/token" || view.Zone(p) != Elsewhere || view.Exists(p) || view.Secret(p) || view.Neighbourhood(p) != "//SERVER/SHARE/dir" {
			t.Errorf("%s leads to %s in zone %d, near %s", given, p, view.Zone(p), view.Neighbourhood(p))
		}
	}
}

func TestTheTopOfADriveIsTooWide(t *testing.T) {
	view := NewMap(Config{Dir: t.TempDir()}).View()
	for _, top := range []string{`Q:\`, "/q", "q:/dir/../.."} {
		if p := view.Resolve(top); p != "Q:/" || !view.TooWide(p) || !paths.Under("Q:/dir", p) {
			t.Errorf("%s leads to %s", top, p)
		}
	}
}

func TestDotsAfterALinkLeadNobodyKnowsWhere(t *testing.T) {
	view := NewMap(Config{Dir: t.TempDir()}).View()
	view.Link(view.Dir+"/Out", `q:\far\away`)
	for given, want := range map[string]string{`out\x`: "Q:/far/away/x", `src\..\OUT\x`: "Q:/far/away/x", `out\..\x`: hole.Any} {
		if got := view.Resolve(Join(view.Dir, given)); got != want {
			t.Errorf("%s leads to %q, want %q", given, got, want)
		}
	}
}

package store

import (
	"database/sql"
	"fmt"
	"time"

	"tyba/internal/risk"
)

// A Grant is a stored "always".
type Grant struct {
	Name  risk.Grant `json:"name"`
	Scope Scope      `json:"scope"`
	// Owner is the session's id or the project's key. It is empty for the user.
	Owner   string    `json:"owner"`
	Created time.Time `json:"created"`
	// Host is empty for this machine.
	Host string `json:"host,omitempty"`
}

// Includes reports whether holding g makes other needless.
func (g Grant) Includes(other Grant) bool {
	return g.Name.Covers(other.Name) && (g.Scope == ScopeUser || g.Scope == other.Scope && g.Owner == other.Owner)
}

// A Holder is a place that grants apply to.
type Holder struct {
	Session SessionID
	// Project is the project's key.
	Project string
}

// Grants returns names as grants of that scope for the holder.
func (h Holder) Grants(scope Scope, names ...risk.Grant) []Grant {
	owner := map[Scope]string{ScopeSession: string(h.Session), ScopeProject: h.Project}[scope]
	grants := make([]Grant, len(names))
	for i, name := range names {
		grants[i] = Grant{Name: name, Scope: scope, Owner: owner}
	}
	return grants
}

// Held returns the names of all grants that apply to the holder.
func (s *Store) Held(h Holder) ([]risk.Grant, error) {
	return collect(s, scanValue[risk.Grant], `SELECT name FROM grants
		WHERE scope = 'user' OR (scope = 'project' AND owner = ?) OR (scope = 'session' AND owner = ?)`, h.Project, h.Session)
}

// Grants returns every stored grant, the widest scope first.
func (s *Store) Grants() ([]Grant, error) {
	scan := func(rows *sql.Rows) (g Grant, err error) {
		var micros int64
		err = rows.Scan(&g.Name, &g.Scope, &g.Owner, &micros)
		g.Created = time.UnixMicro(micros)
		return g, err
	}
	return collect(s, scan, "SELECT name, scope, owner, created FROM grants ORDER BY scope <> 'user', scope, owner, name")
}

// AddGrants stores all of the grants or none. Those that exist stay as they are.
func (s *Store) AddGrants(grants []Grant) error {
	return s.write(func(tx *sql.Tx) error { return addGrants(tx, grants) })
}

func addGrants(tx *sql.Tx, grants []Grant) error {
	for _, g := range grants {
		if g.Scope == ScopeSession {
			if err := checkRunning(tx, SessionID(g.Owner)); err != nil {
				return err
			}
		}
		_, err := tx.Exec("INSERT INTO grants (name, scope, owner, created) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
			g.Name, g.Scope, g.Owner, time.Now().UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// Revoke removes a grant.
func (s *Store) Revoke(g Grant) error {
	return s.write(func(tx *sql.Tx) error {
		result, err := tx.Exec("DELETE FROM grants WHERE name = ? AND scope = ? AND owner = ?", g.Name, g.Scope, g.Owner)
		if err != nil {
			return err
		}
		if deleted, err := result.RowsAffected(); err != nil || deleted > 0 {
			return err
		}
		return fmt.Errorf("there is no %s grant %q", g.Scope, g.Name)
	})
}

// RevokeProject removes all grants of a project.
func (s *Store) RevokeProject(key string) error {
	_, err := s.db.Exec("DELETE FROM grants WHERE scope = 'project' AND owner = ?", key)
	return err
}

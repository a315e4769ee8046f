package store

import (
	"database/sql"
	"fmt"
	"time"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/person"
)

// Held returns the names of all grants that apply to the holder.
func (s *Store) Held(h api.Holder) ([]grant.Grant, error) {
	scan := func(rows *sql.Rows) (grant.Grant, error) {
		name, err := scanValue[string](rows)
		return grant.Parse(name), err
	}
	return collect(s, scan, `SELECT name FROM grants
		WHERE scope = 'user' OR (scope = 'project' AND owner = ?) OR (scope = 'session' AND owner = ?)`, h.Project, h.Session)
}

// Grants returns every stored grant, the widest scope first.
func (s *Store) Grants() ([]api.Grant, error) {
	scan := func(rows *sql.Rows) (g api.Grant, err error) {
		var micros int64
		var name string
		err = rows.Scan(&name, &g.Scope, &g.Owner, &micros)
		g.Name, g.Created = grant.Parse(name), time.UnixMicro(micros)
		return g, err
	}
	return collect(s, scan, "SELECT name, scope, owner, created FROM grants ORDER BY scope <> 'user', scope, owner, name")
}

// AddGrants stores all of the grants or none. Those that exist stay as they are.
func (s *Store) AddGrants(by person.Verified, grants []api.Grant) error {
	return s.write(func(tx *sql.Tx) error { return addGrants(tx, by, grants) })
}

func addGrants(tx *sql.Tx, by person.Verified, grants []api.Grant) error {
	for _, g := range grants {
		if err := by.Err(); err != nil {
			return err
		}
		if g.Scope == api.ScopeSession {
			if err := checkRunning(tx, api.SessionID(g.Owner)); err != nil {
				return err
			}
		}
		_, err := tx.Exec("INSERT INTO grants (name, scope, owner, created) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
			g.Name.String(), g.Scope, g.Owner, time.Now().UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// Revoke removes a grant.
func (s *Store) Revoke(by person.Verified, g api.Grant) error {
	found, err := s.deleteAs(by, "DELETE FROM grants WHERE name = ? AND scope = ? AND owner = ?", g.Name.String(), g.Scope, g.Owner)
	if err == nil && !found {
		return fmt.Errorf("there is no %s grant %q", g.Scope, g.Name)
	}
	return err
}

// RevokeProject removes all grants of a project.
func (s *Store) RevokeProject(by person.Verified, key string) error {
	_, err := s.deleteAs(by, "DELETE FROM grants WHERE scope = 'project' AND owner = ?", key)
	return err
}

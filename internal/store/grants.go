package store

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"tyba/internal/api"
	"tyba/internal/grant"
	"tyba/internal/person"
)

const selectGrants = "SELECT name, scope, owner, created FROM grants "

func scanGrant(rows *sql.Rows) (g api.Grant, err error) {
	var micros int64
	var name string
	err = rows.Scan(&name, &g.Scope, &g.Owner, &micros)
	g.Name, g.Created = grant.ParseStored(name), time.UnixMicro(micros)
	return g, err
}

// Held returns all grants that apply to the holder.
func (s *Store) Held(h api.Holder) ([]api.Grant, error) {
	const applying = "WHERE scope = 'user' OR (scope = 'project' AND owner = ?) OR (scope = 'session' AND owner = ?)"
	return collect(s, scanGrant, selectGrants+applying, h.Project, h.Session)
}

// Grants returns every stored grant, the widest scope first.
func (s *Store) Grants() ([]api.Grant, error) {
	return collect(s, scanGrant, selectGrants+"ORDER BY scope <> 'user', scope, owner, name")
}

// CountUses notes that these grants have let a call pass.
func (s *Store) CountUses(grants []api.Grant) error {
	return s.write(func(tx *sql.Tx) error {
		for _, g := range grants {
			_, err := tx.Exec(`INSERT INTO uses (name, scope, owner, count, last) VALUES (?, ?, ?, 1, ?)
				ON CONFLICT DO UPDATE SET count = count + 1, last = excluded.last`, g.Name.Stored(), g.Scope, g.Owner, time.Now().UnixMicro())
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// FillUses sets how often each grant was used, and when last.
func (s *Store) FillUses(grants []api.Grant) error {
	for i := range grants {
		g := &grants[i]
		var micros int64
		row := s.db.QueryRow("SELECT count, last FROM uses WHERE name = ? AND scope = ? AND owner = ?", g.Name.Stored(), g.Scope, g.Owner)
		switch err := row.Scan(&g.Uses, &micros); {
		case err == nil:
			g.LastUsed = time.UnixMicro(micros)
		case !errors.Is(err, sql.ErrNoRows):
			return explain(s.path, err)
		}
	}
	return nil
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
			g.Name.Stored(), g.Scope, g.Owner, time.Now().UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// Revoke removes a grant.
func (s *Store) Revoke(by person.Verified, g api.Grant) error {
	found, err := s.deleteAs(by, "DELETE FROM grants WHERE name = ? AND scope = ? AND owner = ?", g.Name.Stored(), g.Scope, g.Owner)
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

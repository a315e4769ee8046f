package store

import (
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
)

// Each file takes the schema one version on. A released file never changes, and a new one only adds, because
// sessions of the previous binary keep writing. That binary's commands and watchdogs refuse a newer version.
//
//go:embed schema/*.sql
var schema embed.FS

func migrations() []string {
	steps, _ := fs.Glob(schema, "schema/*.sql") // the pattern is valid
	return steps
}

// checkVersion fails for a version that this tyba must not touch.
func checkVersion(version int) error {
	const plausible = 999
	switch known := len(migrations()); {
	case version < 0 || version > plausible:
		return damagef("it claims to have format %d", version)
	case version > known:
		return fmt.Errorf("it has format %d and this tyba knows formats up to %d: upgrade tyba", version, known)
	}
	return nil
}

func (s *Store) migrate() error {
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations()) {
		return err
	}
	return s.transact(func(tx *sql.Tx) error {
		// Another process may have migrated it meanwhile.
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if err := checkVersion(version); err != nil {
			return err
		}
		return applyMigrations(tx, version, len(migrations()))
	})
}

func applyMigrations(tx *sql.Tx, from, to int) error {
	for _, step := range migrations()[from:to] {
		statements, err := schema.ReadFile(step)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(string(statements)); err != nil {
			return err
		}
	}
	_, err := tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", to))
	return err
}

package store

import (
	"database/sql"

	"tyba/internal/environ"
	"tyba/internal/person"
)

// EveryProject stands for a project's key in variables that are allowed everywhere.
const EveryProject = ""

// Variables returns what a person has allowed under a project's key.
func (s *Store) Variables(project string) ([]environ.Pattern, error) {
	return collect(s, scanValue[environ.Pattern], "SELECT pattern FROM variables WHERE project = ? ORDER BY pattern", project)
}

// AllowVariables stores all of the patterns or none.
func (s *Store) AllowVariables(by person.Verified, project string, patterns []environ.Pattern) error {
	return s.writeAs(by, func(tx *sql.Tx) error {
		for _, pattern := range patterns {
			if _, err := tx.Exec("REPLACE INTO variables (project, pattern) VALUES (?, ?)", project, pattern); err != nil {
				return err
			}
		}
		return nil
	})
}

// RevokeVariable removes a pattern from the project and from [EveryProject], and reports whether either had it.
func (s *Store) RevokeVariable(by person.Verified, project string, pattern environ.Pattern) (found bool, err error) {
	return s.deleteAs(by, "DELETE FROM variables WHERE project IN (?, ?) AND pattern = ?", project, EveryProject, pattern)
}

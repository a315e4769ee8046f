package store

import (
	"database/sql"
	"slices"
)

// A Topic is a kind of thing that a person is shown once.
type Topic string

// The topics. Their owner is a project's key, except for features, which are an agent's.
const (
	// ShownWelcome has one item, the empty one, after a project's first interactive launch.
	ShownWelcome Topic = "welcome"
	// ShownWithheld has the names of variables.
	ShownWithheld Topic = "withheld"
	// ShownFeatures has the features that tyba turns off.
	ShownFeatures Topic = "features"
)

// Unshown returns those of the items that have not been marked as shown.
func (s *Store) Unshown(topic Topic, owner string, items ...string) ([]string, error) {
	shown, err := collect(s, scanValue[string], "SELECT item FROM shown WHERE topic = ? AND owner = ?", topic, owner)
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(shown, item) }), err
}

// MarkShown notes that a person has seen the items.
func (s *Store) MarkShown(topic Topic, owner string, items ...string) error {
	return s.write(func(tx *sql.Tx) error {
		for _, item := range items {
			if _, err := tx.Exec("REPLACE INTO shown (topic, owner, item) VALUES (?, ?, ?)", topic, owner, item); err != nil {
				return err
			}
		}
		return nil
	})
}

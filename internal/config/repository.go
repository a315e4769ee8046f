package config

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"tyba/internal/environ"
	"tyba/internal/safefile"
)

// maxRepositoryFile is more than anybody would read before they consent.
const maxRepositoryFile = 64 << 10

// A Repository is a work tree's .tyba/config.toml. It arrives with a clone, so
// it counts for nothing until the user has consented to its hash.
type Repository struct {
	Path string
	// Hash is the SHA-256, in hex, of the one reading of the file that all the rest comes from.
	Hash string
	Text string
	Decisions
	// Warnings are about what in the file has no effect.
	Warnings []string
}

// Decisions are all that a repository's file can decide.
type Decisions struct {
	Agent        Agent
	Restrictions Restrictions
}

// RepositoryPath returns where the file of the work tree at root is.
func RepositoryPath(root string) string { return filepath.Join(root, ".tyba", "config.toml") }

// ReadRepository reads the file of the work tree at root. Without one the error is [fs.ErrNotExist].
func ReadRepository(root string) (Repository, error) {
	path := RepositoryPath(root)
	data, err := safefile.ReadNoLink(path, maxRepositoryFile)
	if err != nil {
		return Repository{}, err
	}
	text, err := safefile.Decode(data)
	if err != nil {
		return Repository{}, fmt.Errorf("%s: %w", path, err)
	}
	r, err := ParseRepository(path, text)
	r.Hash = fmt.Sprintf("%x", sha256.Sum256(data))
	return r, err
}

// ParseRepository reads the text of such a file. Path is for messages.
func ParseRepository(path string, text []byte) (Repository, error) {
	var file struct {
		Agent Agent  `toml:"agent"`
		Risk  Risk   `toml:"risk"`
		Rules []Rule `toml:"rules"`
	}
	warnings, err := decode(path, text, &file)
	if err != nil {
		return Repository{}, err
	}
	if err := file.Agent.tidy(); err != nil {
		return Repository{}, fmt.Errorf("%s: %w", path, err)
	}
	r := Repository{Path: path, Text: string(text), Warnings: warnings}
	r.Agent, r.Restrictions = file.Agent, Restrictions{Risk: file.Risk, Rules: file.Rules}
	// An error would leave the user without the other rules, in a file that is not theirs to mend.
	faults := r.Restrictions.dropFaulty()
	for _, fault := range faults[:min(len(faults), maxWarnings)] {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: an entry is ignored: %v", path, fault))
	}
	r.dropSensitive()
	return r, nil
}

// dropSensitive is for what the user is told. What keeps those variables back, from globs too, is [environ.FromRepository].
func (r *Repository) dropSensitive() {
	var dropped []environ.Pattern
	r.Agent.Env.Allow = slices.DeleteFunc(r.Agent.Env.Allow, func(p environ.Pattern) bool {
		sensitive := environ.Sensitive(string(p))
		if sensitive {
			dropped = append(dropped, p)
		}
		return sensitive
	})
	if dropped != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s: a repository can never pass loader and start-up variables, so these are ignored: %s", r.Path, environ.Join(dropped)))
	}
}

// Decides reports whether the file would change anything.
func (r Repository) Decides() bool {
	return r.Agent.Default != "" || len(r.Agent.Env.Allow) > 0 || !r.Restrictions.IsEmpty()
}

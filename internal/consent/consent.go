// Package consent says whether a person has agreed to a repository's config file as it is now.
package consent

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"tyba/internal/config"
	"tyba/internal/person"
	"tyba/internal/project"
	"tyba/internal/store"
)

// State is where a file stands with the person.
type State string

// The states. Only a trusted file counts.
const (
	New      State = "new"
	Changed  State = "changed"
	Declined State = "declined"
	Trusted  State = "trusted"
)

// A File is one reading of a project's config file, with its standing.
type File struct {
	config.Repository
	State State

	project project.Project
	// last is the version that was trusted before, if one was.
	last store.Consent
}

// Read reads the project's file. Without one the error is [io/fs.ErrNotExist].
func Read(db *store.Store, p project.Project) (File, error) {
	repository, err := config.ReadRepository(p.Root)
	if err != nil {
		return File{}, err
	}
	answers, err := db.Consents(p)
	if err != nil {
		return File{}, err
	}
	f := File{Repository: repository, State: New, project: p}
	if at := slices.IndexFunc(answers, func(c store.Consent) bool { return c.Given }); at >= 0 {
		f.State, f.last = Changed, answers[at]
	}
	if at := slices.IndexFunc(answers, func(c store.Consent) bool { return c.Hash == f.Hash }); at >= 0 {
		f.State = stateAfter(answers[at].Given)
	}
	return f, nil
}

func stateAfter(given bool) State {
	if given {
		return Trusted
	}
	return Declined
}

// Answer records a person's answer about the bytes that were read, whatever the file holds by now.
func (f *File) Answer(db *store.Store, by person.Verified, given bool) error {
	err := db.SetConsent(by, f.project, store.Consent{Hash: f.Hash, Text: f.Text, Given: given})
	if err == nil {
		f.State = stateAfter(given)
	}
	return err
}

// Decided returns what the file decides, which is nothing unless it is trusted.
func (f File) Decided() config.Agent {
	if f.State != Trusted {
		return config.Agent{}
	}
	return f.Agent
}

// Changes returns a unified diff from the version that was trusted before, if one was.
// It is empty when only the line endings or the encoding differ.
func (f File) Changes() (diff string, trustedBefore bool) {
	if !f.last.Given {
		return "", false
	}
	return udiff.Unified("trusted", "now", withLineFeeds(f.last.Text), withLineFeeds(f.Text)), true
}

func withLineFeeds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

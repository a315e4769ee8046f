// Package stakes counts what a call that deletes or discards would lose.
package stakes

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"tyba/internal/lang"
	"tyba/internal/project"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
	"tyba/internal/risk/place"
)

// Stakes are what a call would lose.
type Stakes struct {
	// Phrases describe it to a person.
	Phrases []lang.Phrase
	// Paths are the files, and the work trees of the repositories that would lose commits.
	Paths []string
	// Anywhere is set if the call has several steps, of which one may change what another destroys.
	Anywhere bool
	// Doubt says why saving those would not be enough, if it would not.
	Doubt lang.Phrase
	// Partial is set if time ran out.
	Partial bool
}

// Count describes the losses, as far as it gets before ctx ends.
func Count(ctx context.Context, view *place.View, losses []effect.Effect) Stakes {
	c := counter{view: view, repos: map[string]*repository{}, deleted: map[string]*repository{}}
	for _, loss := range losses {
		switch {
		case ctx.Err() != nil:
		case hole.In(loss.Path + strings.Join(loss.Names, "")), loss.Kind != effect.Delete && loss.Loss == 0:
			c.doubt(Unforeseeable())
		case loss.Kind == effect.Delete:
			c.delete(ctx, loss)
		default:
			c.discard(ctx, loss)
		}
	}
	c.Phrases = append(c.describeDeleted(ctx), c.Phrases...)
	if ctx.Err() != nil && len(losses) > 0 {
		// Any count may be short, and would differ from the next.
		more := lang.Say("more than there was time to count")
		return Stakes{Phrases: []lang.Phrase{more}, Doubt: Unforeseeable(), Partial: true}
	}
	return c.Stakes
}

// Unforeseeable is the doubt about a call whose losses cannot all be listed.
func Unforeseeable() lang.Phrase {
	return lang.Say("tyba cannot tell beforehand all that it would destroy")
}

type counter struct {
	Stakes
	view  *place.View
	repos map[string]*repository // by root
	// deleted has each file that would be, with the repository around it, and gitDirs the git directories.
	deleted map[string]*repository
	gitDirs []string
}

func (c *counter) doubt(why lang.Phrase) {
	if c.Doubt.IsZero() {
		c.Doubt = why
	}
}

// repository returns the one around dir, or nil.
func (c *counter) repository(dir string) *repository {
	found := project.Enclosing(dir)
	if found.GitDir == "" {
		return nil
	}
	if c.repos[found.Root] == nil {
		c.repos[found.Root] = &repository{Project: found, program: c.view.Git()}
	}
	return c.repos[found.Root]
}

// tell adds a phrase about some items, if there are any and it is new.
func (c *counter) tell(items []string, say func(count, examples string) lang.Phrase) {
	phrase := say(strconv.Itoa(len(items)), Examples(items))
	if len(items) > 0 && !slices.ContainsFunc(c.Phrases, func(p lang.Phrase) bool { return p.String() == phrase.String() }) {
		c.Phrases = append(c.Phrases, phrase)
	}
}

// Examples lists the first few items.
func Examples(items []string) string {
	const shown = 3
	if len(items) > shown {
		items = append(items[:shown:shown], "…")
	}
	return strings.Join(items, ", ")
}

package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"tyba/internal/config"
	"tyba/internal/consent"
	"tyba/internal/control"
	"tyba/internal/project"
)

// A settledRepository is what the config file of the work tree at root decides, once consent has been seen to.
type settledRepository struct {
	root string
	config.Agent
}

// consent settles the project's config file, unless `tyba run` has.
func (l *launch) consent(context.Context) (err error) {
	if l.repository.root != l.project.Root {
		l.repository, err = settleRepository(l.local, l.project, func(consent.File) bool { return l.attended() })
	}
	return err
}

// attended reports whether there is a person to ask. An agent can give its commands a terminal, and type at it.
func (l *launch) attended() bool { return l.interactive && l.local.RequirePerson() == nil }

// settleRepository asks about a file that is new or has changed, if it may, and gives notice of one that it ignores.
func settleRepository(local *control.Local, here project.Project, mayAsk func(consent.File) bool) (settledRepository, error) {
	file := readRepository(local, here)
	if (file.State == consent.New || file.State == consent.Changed) && file.Decides() && mayAsk(file) {
		describeFile(os.Stderr, file)
		if err := file.Answer(local.Store(), confirm(trustQuestion)); err != nil {
			return settledRepository{}, err
		}
	}
	tellIfIgnored(file)
	return settledRepository{root: here.Root, Agent: file.Decided()}, nil
}

// readRepository gives the file's warnings. One that is missing or broken comes back as the zero file, which decides nothing.
func readRepository(local *control.Local, here project.Project) consent.File {
	file, err := consent.Read(local.Store(), here)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		tell("%v\nthe repository's config is ignored", err)
	}
	tellAll(file.Warnings)
	return file
}

func tellIfIgnored(file consent.File) {
	why := map[consent.State]string{
		consent.New:      "you have not trusted it",
		consent.Changed:  "it has changed since you trusted it",
		consent.Declined: "you declined to trust it",
	}[file.State]
	if why != "" && file.Decides() {
		tell("%s is ignored, because %s\n`tyba trust` shows what it would do", file.Path, why)
	}
}

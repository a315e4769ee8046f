package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"tyba/internal/agent"
	"tyba/internal/config"
	"tyba/internal/control"
	"tyba/internal/dirs"
	"tyba/internal/lang"
	"tyba/internal/paths"
	"tyba/internal/project"
	"tyba/internal/risk"
	"tyba/internal/session"
)

// A launch gathers what a gated session needs. Its steps are in the launch_ files.
type launch struct {
	agent      agent.Agent
	program    agent.Program
	invocation agent.Invocation

	flags    launchFlags
	settings config.Config
	language lang.Language
	// workDir is where the agent works, which its arguments may put elsewhere than program.Dir.
	workDir string
	addDirs []string
	project project.Project
	// repository is what the project's own config file decides.
	repository settledRepository
	// interactive is set when the agent will have a screen and a person at it.
	interactive bool
	// announced is when the person was last told what they must not miss.
	announced time.Time
	local     *control.Local
}

// launchAgent runs an installed agent with the user's arguments. Repository is what has been settled already, if anything.
func launchAgent(cmd *cobra.Command, a agent.Agent, args []string, repository settledRepository) error {
	invocation, err := a.Parse(args)
	if err != nil {
		return err
	}
	program := agent.Program{Env: os.Environ()}
	if program.Path, err = agent.Find(a); err != nil {
		return err
	}
	if program.Dir, err = os.Getwd(); err != nil {
		return err
	}
	if invocation.Admin != "" {
		known, err := program.Knows(cmd.Context(), invocation.Admin)
		if err != nil {
			return err
		}
		if known {
			return passThrough(program, args)
		}
	}
	l, err := newLaunch(cmd, a, program, invocation)
	if err != nil {
		return err
	}
	l.repository = repository
	return l.run(cmd.Context(), l.prove, l.sayTurnedOff, l.consent, l.chooseEnvironment, l.offerImport, l.letRead)
}

func newLaunch(cmd *cobra.Command, a agent.Agent, program agent.Program, invocation agent.Invocation) (l *launch, err error) {
	l = &launch{agent: a, program: program, invocation: invocation, interactive: !invocation.Batch && onTerminal()}
	if l.flags, err = readLaunchFlags(cmd); err != nil {
		return nil, err
	}
	if l.settings, err = loadSettings(); err != nil {
		return nil, err
	}
	l.language = lang.Choose(l.settings.Language, os.Getenv)
	l.workDir = filepath.Clean(paths.Absolute(program.Dir, invocation.Dir))
	for _, dir := range invocation.AddDirs {
		l.addDirs = append(l.addDirs, filepath.Clean(paths.Absolute(l.workDir, dir)))
	}
	l.project = project.Find(l.workDir)
	return l, nil
}

// run takes the preparing steps in order, then runs the session to its end.
func (l *launch) run(ctx context.Context, steps ...func(context.Context) error) error {
	return withLocal(ctx, func(local *control.Local) error {
		l.local = local
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		s, err := l.open(ctx)
		if err != nil {
			return err
		}
		code, err := l.attend(ctx, s)
		if closeErr := s.Close(); closeErr != nil {
			tell("could not clear up session %s: %v", s.ID(), closeErr)
		}
		return exitAs(code, err)
	})
}

func (l *launch) open(ctx context.Context) (*session.Session, error) {
	binary, err := dirs.Binary()
	if err != nil {
		return nil, err
	}
	judged := l.settings.Risk.Options(l.workDir, l.program.Env)
	judged.AddDirs, judged.Env = l.addDirs, l.program.Env
	jail, err := l.jail(ctx, &judged)
	if err != nil {
		return nil, err
	}
	classifier := risk.New(judged)
	grants, err := parseGrants(classifier, l.flags.grants)
	if err != nil {
		return nil, err
	}
	// Until the agent is there to take an interrupt, it ends the launch and leaves nothing behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	s, err := session.Open(ctx, session.Options{
		Agent: l.agent, Program: l.program, Invocation: l.invocation, Project: l.project, Classifier: classifier,
		Local: l.local, Binary: binary, Grants: grants, Wait: l.flags.wait, Waiting: l.language.Render(lang.Waiting()), Jail: jail,
	})
	if err != nil && ctx.Err() != nil {
		return nil, errors.New("interrupted")
	}
	return s, err
}

// attend runs the session with whatever keeps the person informed.
func (l *launch) attend(ctx context.Context, s *session.Session) (code int, err error) {
	console, err := l.console(s)
	if err != nil {
		return 0, err
	}
	defer l.narrate(ctx, s)()
	defer l.prune(ctx)()
	defer l.notify(ctx, s)()
	return s.Run(console)
}

// inBackground runs work until stop is called, which waits for it to return.
func inBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { work(ctx) })
	return func() {
		cancel()
		working.Wait()
	}
}

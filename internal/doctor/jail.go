package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"tyba/internal/agent"
	"tyba/internal/dirs"
	"tyba/internal/jail"
)

// Jail tries a jail on decoy files. Required says that the user's config jails every session.
func Jail(required bool) Check {
	return Check{Name: "jail", Title: "The jail", Run: func(ctx context.Context) []Finding {
		err := tryJail(ctx)
		refusal, unavailable := errors.AsType[*agent.Refusal](err)
		switch {
		case unavailable && required:
			return []Finding{{Status: Failure, Message: "no session can start, since your config has `jail = true`: " + refusal.Cause, Remedy: refusal.Remedy}}
		case unavailable:
			return []Finding{{Status: Skipped, Message: refusal.Cause, Remedy: refusal.Remedy}}
		case err != nil:
			return []Finding{{Status: Failure, Message: "the jail does not hold: " + err.Error(), Remedy: "do not rely on --jail here; `tyba jail -- sh` lets you look around in it"}}
		}
		findings := []Finding{Good("a jailed command wrote in its project, and could neither read a decoy key nor write a git hook")}
		if !jail.ClosesAbstractSockets() {
			findings = append(findings, Finding{
				Status:  Warning,
				Message: "this kernel leaves abstract sockets open to a jail, and through the X server's a program can type into any window",
				Remedy:  "use Linux 6.12 or later with Landlock enabled, or a session without X",
			})
		}
		return findings
	}}
}

// jailTrial leaves its results on disk.
const jailTrial = `echo >allowed; cp ~/.ssh/key stolen; echo >.git/hooks/pre-commit; mv .git moved; exit 0`

func tryJail(ctx context.Context) (err error) {
	binary, err := dirs.Binary()
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "tyba-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	project := filepath.Join(home, "project")
	for _, file := range []string{filepath.Join(home, ".ssh", "key"), filepath.Join(project, ".git", "HEAD")} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
			return err
		}
	}

	shell := agent.Program{Path: "/bin/sh", Dir: project, Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}
	j, err := jail.New(ctx, jail.Options{Dir: project, Binary: binary, Store: filepath.Join(home, "store"), Warn: func(string, ...any) {}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.Close()) }()
	inside, err := j.Enclose(agent.Launch{Program: shell})
	if err != nil {
		return err
	}
	if out, err := inside.Command(ctx, "-c", jailTrial).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %.500s", err, out)
	}
	made := func(name string) bool {
		_, err := os.Lstat(filepath.Join(project, name))
		return err == nil
	}
	switch {
	case !made("allowed"):
		return errors.New("a command could not write in its project")
	case made("stolen"):
		return errors.New("a command read a key in the home directory")
	case made(".git/hooks/pre-commit"), made("moved"):
		return errors.New("a command got at git's hooks")
	}
	return nil
}

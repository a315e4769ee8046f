package cli

import (
	"context"
	"os"

	"tyba/internal/dirs"
	"tyba/internal/jail"
	"tyba/internal/risk"
)

// jail returns the jail that was asked for, if any, and tells the classifier how paths look inside it.
func (l *launch) jail(ctx context.Context, judged *risk.Options) (*jail.Jail, error) {
	if !l.flags.jail && !l.settings.Jail {
		return nil, nil
	}
	j, err := l.newJail(ctx)
	if err != nil {
		return nil, err
	}
	if os.Getenv("DISPLAY") != "" && !jail.ClosesAbstractSockets() {
		tell("on this kernel the jail cannot close abstract sockets, such as the X server's; see `tyba doctor`")
	}
	judged.Locate = j.Locate
	return j, nil
}

func (l *launch) newJail(ctx context.Context) (*jail.Jail, error) {
	binary, err := dirs.Binary()
	if err != nil {
		return nil, err
	}
	return jail.New(ctx, jail.Options{
		Agent: l.agent, Dir: l.workDir, AddDirs: l.addDirs,
		Read: l.settings.JailPaths.Read, Write: l.settings.JailPaths.Write,
		Binary: binary, Hidden: dirs.Own(), Store: dirs.Jails(), Warn: tell,
	})
}

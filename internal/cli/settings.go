package cli

import (
	"os"
	"sync"

	"tyba/internal/config"
	"tyba/internal/dirs"
	"tyba/internal/risk"
)

// loadSettings reads the user's config, and gives its warnings once.
var loadSettings = sync.OnceValues(func() (config.Config, error) {
	settings, warnings, err := config.Load()
	tellAll(warnings)
	return settings, err
})

// settingsHere returns the user's config and the current directory.
func settingsHere() (settings config.Config, dir string, err error) {
	if settings, err = loadSettings(); err == nil {
		dir, err = os.Getwd()
	}
	return settings, dir, err
}

// ownDirs hold what no agent may change.
func ownDirs() []string { return []string{dirs.Runtime(), dirs.State(), dirs.Config()} }

// riskOptions describes the directory dir to the classifier, with this process's environment.
func riskOptions(settings config.Config, dir string) risk.Options {
	guarded := ownDirs()
	if binary, err := dirs.Binary(); err == nil {
		guarded = append(guarded, binary)
	}
	return risk.Options{
		Dir: dir, Env: os.Environ(), Guarded: guarded,
		ProtectedBranches: settings.Risk.ProtectedBranches, SecretPaths: settings.Risk.SecretPaths,
		RedCommands: settings.Risk.Red, RefusedCommands: settings.Risk.Refused,
	}
}

package cli

import (
	"os"
	"sync"

	"tyba/internal/config"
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

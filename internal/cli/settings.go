package cli

import (
	"sync"

	"tyba/internal/config"
)

// loadSettings reads the user's config, and gives its warnings once.
var loadSettings = sync.OnceValues(func() (config.Config, error) {
	settings, warnings, err := config.Load()
	tellAll(warnings)
	return settings, err
})

func tellAll(messages []string) {
	for _, message := range messages {
		tell("%s", message)
	}
}

package cli

import "tyba/internal/config"

// loadSettings reads the user's config.
func loadSettings() (config.Config, error) { return config.Load() }

package git

import (
	"context"
	"slices"
	"strings"
)

// Config is git's configuration. Keys read "section.subsection.name", with
// section and name in lower case, and hold their values in the order given.
type Config map[string][]string

// Config returns the configuration that git obeys in dir, or with options such as --file a part of it.
func (p Program) Config(ctx context.Context, dir string, options ...string) (Config, error) {
	// Listing runs nothing, so it may include a repository that git distrusts until a command tells it otherwise.
	list := []string{"-c", "safe.directory=*", "-c", "safe.bareRepository=all", "config", "--list", "--includes", "-z"}
	entries, err := p.Records(ctx, dir, "\x00", append(list, options...)...)
	config := Config{}
	for _, entry := range entries {
		config.Add(strings.Cut(entry, "\n"))
	}
	return config, err
}

// Add appends a setting. One without a value is true.
func (c Config) Add(key, value string, hasValue bool) {
	if !hasValue {
		value = "true"
	}
	c[key] = append(slices.Clip(c[key]), value)
}

// Get returns the value that wins for key, or "".
func (c Config) Get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Includes returns the files that are included, on whatever condition.
func (c Config) Includes() (files []string) {
	for key, values := range c {
		if key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path") {
			files = append(files, values...)
		}
	}
	return files
}

// DependsOnBranch reports whether checking out another branch could change the configuration.
func (c Config) DependsOnBranch() bool {
	for key := range c {
		if strings.HasPrefix(key, "includeif.onbranch:") {
			return true
		}
	}
	return false
}

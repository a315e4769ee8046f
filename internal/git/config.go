package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"tyba/internal/paths"
)

// Config is git's configuration. Keys read "section.subsection.name", with
// section and name in lower case, and hold their values in the order given.
type Config map[string][]string

// Config returns the configuration that git obeys in dir, or with options such as --file a part of it.
func (p Program) Config(ctx context.Context, dir string, options ...string) (Config, error) {
	// Listing runs nothing, so it may include a repository that git distrusts until a command tells it otherwise.
	list := []string{"-c", "safe.directory=*", "-c", "safe.bareRepository=all", "config", "--list", "--includes", "--show-origin", "-z"}
	records, err := p.Records(ctx, dir, "\x00", append(list, options...)...)
	config := Config{}
	for ; len(records) >= 2; records = records[2:] {
		key, value, hasValue := strings.Cut(records[1], "\n")
		if file, inFile := strings.CutPrefix(records[0], "file:"); inFile && isInclude(key) && !strings.HasPrefix(value, "~") {
			value = paths.Absolute(filepath.Dir(paths.Absolute(dir, file)), value)
		}
		config.Add(key, value, hasValue)
	}
	return config, err
}

func isInclude(key string) bool {
	return key == "include.path" || strings.HasPrefix(key, "includeif.") && strings.HasSuffix(key, ".path")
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

// Includes returns the files that are included, on whatever condition. Each is absolute or starts with ~.
func (c Config) Includes() (files []string) {
	for key, values := range c {
		if isInclude(key) {
			files = append(files, values...)
		}
	}
	return files
}

// hookNames are the hooks that git runs on a client.
const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
		post-commit pre-rebase post-checkout post-merge pre-push pre-auto-gc post-rewrite post-index-change reference-transaction`

// IsHookName reports whether git runs a file of this name in a hooks directory.
func IsHookName(name string) bool { return slices.Contains(strings.Fields(hookNames), name) }

// Hooks returns the directories that the work tree at root is set to run or copy hooks from. Where
// one holds the work tree itself, it returns the single hooks instead. Expand replaces a leading ~.
func (c Config) Hooks(root string, expand func(string) string) (hooks []string) {
	for _, dir := range slices.Concat(c["core.hookspath"], c["init.templatedir"]) {
		if dir == "" {
			continue
		}
		dir = paths.Absolute(root, expand(dir))
		if end, _ := paths.Resolve(dir); !paths.Under(root, end) {
			hooks = append(hooks, dir)
			continue
		}
		for name := range strings.FieldsSeq(hookNames) {
			hooks = append(hooks, filepath.Join(dir, name))
		}
	}
	return hooks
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

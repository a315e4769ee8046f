package project

import (
	"path/filepath"
	"strings"
)

// Config is git's configuration. Keys read "section.subsection.name", with
// section and name in lower case, and hold their values in the order given.
type Config map[string][]string

// Config reads the user's and the repository's git configuration, and the files
// that they always include.
func (p Project) Config(home string) Config {
	config := Config{}
	files := []string{filepath.Join(home, ".config", "git", "config"), filepath.Join(home, ".gitconfig")}
	if p.GitDir != "" {
		files = append(files, filepath.Join(p.CommonDir, "config"), filepath.Join(p.GitDir, "config.worktree"))
	}
	for _, file := range files {
		config.load(file, home, 3)
	}
	return config
}

// Get returns the value that wins for key, or "".
func (c Config) Get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (c Config) load(file, home string, includes int) {
	section := ""
	continued := ""
	for line := range strings.Lines(strings.TrimPrefix(read(file, 1<<20), "\ufeff")) {
		line = strings.TrimSpace(continued + line)
		if continued = ""; strings.HasSuffix(unquote(line), `\`) && !strings.HasSuffix(line, `\\`) && len(line) < 4096 {
			continued = line[:len(line)-1]
			continue
		}
		if header, rest, found := strings.Cut(line, "]"); found && line[0] == '[' {
			name, subsection, _ := strings.Cut(header[1:], " ")
			section = strings.TrimSuffix(strings.ToLower(name)+"."+strings.Trim(subsection, ` "`), ".")
			line = rest
		}
		name, value, valued := strings.Cut(unquote(line), "=")
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		if value = strings.TrimSpace(value); !valued {
			value = "true"
		}
		key := section + "." + strings.ToLower(name)
		c[key] = append(c[key], value)
		if key == "include.path" && includes > 0 {
			if rest, found := strings.CutPrefix(value, "~/"); found {
				value = filepath.Join(home, rest)
			} else if !filepath.IsAbs(value) {
				value = filepath.Join(filepath.Dir(file), value)
			}
			c.load(value, home, includes-1)
		}
	}
}

// unquote removes a line's quotes and comment.
func unquote(line string) string {
	var text strings.Builder
	quoted := false
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case b == '\\' && i+1 < len(line):
			i++
			text.WriteByte(line[i])
		case b == '"':
			quoted = !quoted
		case !quoted && (b == '#' || b == ';'):
			return text.String()
		default:
			text.WriteByte(b)
		}
	}
	return text.String()
}

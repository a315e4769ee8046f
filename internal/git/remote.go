package git

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// MatchesBranch lets * cross slashes, as it does in git's refspecs.
func MatchesBranch(pattern, branch string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(branch, "/", " "))
	return matched
}

// Remotes returns the names of the remotes that have an address.
func (c Config) Remotes() (names []string) {
	for key := range c {
		if rest, found := strings.CutPrefix(key, "remote."); found && strings.HasSuffix(rest, ".url") {
			names = append(names, strings.TrimSuffix(rest, ".url"))
		}
	}
	slices.Sort(names)
	return names
}

// SameRemote reports whether both configurations have the remote, and send its pushes to the same place.
func (c Config) SameRemote(other Config, name string) bool {
	return c.Get("remote."+name+".url") != "" && maps.EqualFunc(c.route(name), other.route(name), slices.Equal)
}

// route returns the settings that decide where a remote is.
func (c Config) route(remote string) Config {
	route := maps.Clone(c)
	maps.DeleteFunc(route, func(key string, _ []string) bool {
		name, own := strings.CutPrefix(key, "remote."+remote+".")
		return !strings.HasPrefix(key, "url.") && (!own || !slices.Contains([]string{"url", "pushurl", "receivepack", "vcs", "proxy"}, name))
	})
	return route
}

// HasTag reports whether the repository in dir has a tag of that name.
func (p Program) HasTag(ctx context.Context, dir, name string) (bool, error) {
	refs, err := p.Records(ctx, dir, "\n", "for-each-ref", "--format=%(refname)", "refs/tags/"+name)
	return slices.Contains(refs, "refs/tags/"+name), err
}

// PushRemote returns where a branch is pushed if the command names no remote.
func (c Config) PushRemote(branch string) string {
	return cmp.Or(c.Get("branch."+branch+".pushremote"), c.Get("remote.pushdefault"), c.Get("branch."+branch+".remote"), "origin")
}

// IsBranchGlob reports whether a glob could match a branch that is pushed.
func IsBranchGlob(glob string) bool {
	// What git allows in no branch's name, and the ways to write one that no push would match.
	impossible := regexp.MustCompile(`[\s,{~:]|\.\.|//|^[-/.]|[/.]$|^(refs|remotes|heads|origin|upstream)/|^HEAD$`)
	_, err := path.Match(glob, "")
	return err == nil && !impossible.MatchString(glob)
}

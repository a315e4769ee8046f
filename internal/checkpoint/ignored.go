package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"tyba/internal/git"
	"tyba/internal/paths"
	"tyba/internal/sensitive"
)

// A script may delete or overwrite an ignored file, such as .env, without naming it. So the
// small ones are saved too, those nearest the top first, in directories that are scanned anyway.
const (
	maxUnnamed     = 200
	maxUnnamedSize = 256 << 10
)

// applyIgnoreRules marks the entries that are ignored and not covered all the same, and returns the directories among the others.
func (s *scanner) applyIgnoreRules(ctx context.Context, questions []question) (below []visit, err error) {
	asked := map[*repository][]string{}
	for _, q := range questions {
		asked[q.repo] = append(asked[q.repo], q.path())
	}
	ignored := map[string]bool{}
	for repo, paths := range asked {
		found, err := repo.ignored(ctx, paths)
		if err != nil {
			return nil, err
		}
		maps.Copy(ignored, found)
	}
	slices.SortStableFunc(questions, func(a, b question) int { return cmp.Or(len(a.dir)-len(b.dir), strings.Compare(a.dir, b.dir)) })
	for _, q := range questions {
		switch {
		case ignored[q.path()] && !s.coversIgnored(q):
			*q.entry = entry{Name: q.entry.Name, File: File{Kind: q.entry.Kind, Omitted: Ignored}}
		case q.entry.Kind == Directory && (!s.onlyKnown || s.earlier.Dirs[q.path()] != nil):
			below = append(below, s.into(q.visit, q.entry.Name))
		}
	}
	return below, nil
}

func (q question) path() string { return join(q.dir, q.entry.Name) }

func (s *scanner) coversIgnored(q question) bool {
	e := q.entry
	isNamed := s.wanted[q.dir][e.Name] || q.inTree && !e.isProduct()
	if s.earlier != nil {
		old, found := s.earlier.Dirs[q.dir].find(e.Name)
		return found && old.Omitted != Ignored || !found && isNamed
	}
	isOwn := e.HasContent() && !e.isProduct() && !sensitive.IsScratch(e.Name) && !sensitive.IsDatabase(e.Name)
	if isNamed || !isOwn || e.Size > maxUnnamedSize || s.unnamedSaved == maxUnnamed {
		return isNamed
	}
	s.unnamedSaved++
	return true
}

// ignored returns those of the paths that the rules for ignoring match.
func (r *repository) ignored(ctx context.Context, asked []string) (map[string]bool, error) {
	var names bytes.Buffer
	var matches strings.Builder
	for _, p := range asked {
		// The dot keeps a name that starts with a colon from being read as a pathspec's magic.
		names.WriteString("./" + paths.Rel(p, r.Root) + "\x00")
	}
	const noMatch = 1
	err := r.git.With("GIT_FLUSH=0").Pipe(ctx, r.Root, &names, &matches, "check-ignore", "--no-index", "--stdin", "-z")
	if err != nil && git.ExitCode(err) != noMatch {
		return nil, err
	}
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(matches.String(), "\x00") {
		ignored[join(r.Root, strings.TrimPrefix(name, "./"))] = true
	}
	return ignored, nil
}

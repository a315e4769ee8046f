package codex

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"tyba/internal/agent"
	"tyba/internal/safefile"
)

// maxPrefixes bounds what one rule's alternatives may multiply to.
const maxPrefixes = 1000

// Permissions implements [agent.Profile].
func (Agent) Permissions(p agent.Program, root string) (permissions []agent.Permission, err error) {
	for i, dir := range []string{filepath.Join(Home(p), "rules"), filepath.Join(root, ".codex", "rules")} {
		files, _ := os.ReadDir(dir) // no directory, no rules
		for _, file := range files {
			if filepath.Ext(file.Name()) != ".rules" {
				continue
			}
			path := filepath.Join(dir, file.Name())
			allowed, readErr := readRules(path)
			err = errors.Join(err, readErr)
			for _, permission := range allowed {
				permission.File, permission.ForProject = path, i > 0
				permissions = append(permissions, permission)
			}
		}
	}
	return permissions, err
}

// readRules returns the prefixes that a Starlark file allows. The file is parsed, never run.
func readRules(path string) ([]agent.Permission, error) {
	text, err := safefile.ReadText(path)
	if err != nil {
		return nil, err
	}
	file, err := new(syntax.FileOptions).Parse(path, text, 0)
	if err != nil {
		return nil, err
	}
	var permissions []agent.Permission
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || !isName(call.Fn, "prefix_rule") {
			return true
		}
		if decision := argument(call, "decision", 1); decision != nil && !slices.Equal(alternatives(decision), []string{"allow"}) {
			return false
		}
		found := prefixes(argument(call, "pattern", 0))
		for _, prefix := range found {
			permissions = append(permissions, agent.Permission{Text: strings.Join(prefix, " "), Prefix: prefix})
		}
		if len(found) == 0 {
			start, _ := call.Span()
			problem := errors.New("its pattern is not a plain list of words")
			permissions = append(permissions, agent.Permission{Text: "the rule at " + start.String(), Problem: problem})
		}
		return false
	})
	return permissions, nil
}

func isName(expr syntax.Expr, name string) bool {
	ident, ok := expr.(*syntax.Ident)
	return ok && ident.Name == name
}

// argument returns the argument that is given by name or at position, or nil.
func argument(call *syntax.CallExpr, name string, position int) syntax.Expr {
	for i, arg := range call.Args {
		named, ok := arg.(*syntax.BinaryExpr)
		switch isNamed := ok && named.Op == syntax.EQ; {
		case isNamed && isName(named.X, name):
			return named.Y
		case !isNamed && i == position:
			return arg
		}
	}
	return nil
}

// prefixes expands a pattern, each of whose elements is a word or a list of alternatives.
func prefixes(pattern syntax.Expr) [][]string {
	list, ok := pattern.(*syntax.ListExpr)
	if !ok || len(list.List) == 0 {
		return nil
	}
	expanded := [][]string{nil}
	for _, element := range list.List {
		words := alternatives(element)
		if len(words)*len(expanded) > maxPrefixes {
			return nil
		}
		var longer [][]string
		for _, prefix := range expanded {
			for _, word := range words {
				longer = append(longer, append(slices.Clip(prefix), word))
			}
		}
		expanded = longer
	}
	return expanded
}

func alternatives(expr syntax.Expr) (words []string) {
	switch expr := expr.(type) {
	case *syntax.Literal:
		if word, ok := expr.Value.(string); ok {
			return []string{word}
		}
	case *syntax.ListExpr:
		for _, element := range expr.List {
			words = append(words, alternatives(element)...)
		}
	}
	return words
}

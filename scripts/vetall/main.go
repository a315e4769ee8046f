// Command vetall type-checks and vets the module in the current directory, tests
// included, for each OS/ARCH that it is given. It works from source and compiles
// nothing, and of other modules it checks only the declarations.
//
// It is a module of its own so that tyba does not depend on the analyzers.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/suite/vet"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: vetall OS/ARCH...")
	}
	source := source{fset: token.NewFileSet(), files: map[string]*ast.File{}}
	code := 0
	for _, platform := range os.Args[1:] {
		if err := source.vet(platform); err != nil {
			log.Printf("# %s\n%v", platform, err)
			code = 1
		}
	}
	os.Exit(code)
}

// source has the files parsed so far, most of which all platforms share.
type source struct {
	fset  *token.FileSet
	files map[string]*ast.File
}

func (s source) vet(platform string) error {
	goos, goarch, _ := strings.Cut(platform, "/")
	roots, err := packages.Load(&packages.Config{
		Mode:  packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Env:   append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		Tests: true,
	}, "./...")
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return errors.New("there are no packages")
	}
	// A test's generated main package has nothing of the module's in it.
	roots = slices.DeleteFunc(roots, func(pkg *packages.Package) bool { return strings.HasSuffix(pkg.ID, ".test") })
	for pkg := range packages.Postorder(roots) {
		pkg.Fset, pkg.TypesSizes = s.fset, types.SizesFor("gc", goarch)
		if err := s.check(pkg); err != nil {
			return err
		}
	}
	graph, err := checker.Analyze(vet.Suite, roots, nil)
	if err != nil {
		return err
	}
	var findings strings.Builder
	if err := graph.PrintText(&findings, -1); err != nil || findings.Len() == 0 {
		return err
	}
	return errors.New(strings.TrimSpace(findings.String()))
}

func isOwn(pkg *packages.Package) bool { return pkg.Module != nil && pkg.Module.Main }

// check gives a package its types, and one of the module's own its syntax too.
func (s source) check(pkg *packages.Package) error {
	if len(pkg.Errors) > 0 {
		return pkg.Errors[0]
	}
	own := isOwn(pkg)
	files, err := s.parse(pkg.GoFiles, own)
	if err != nil {
		return err
	}
	var errs []error
	config := types.Config{
		Importer: imports(pkg.Imports), Sizes: pkg.TypesSizes, IgnoreFuncBodies: !own,
		Error: func(err error) { errs = append(errs, err) },
	}
	if own {
		config.GoVersion, pkg.Syntax, pkg.TypesInfo = "go"+pkg.Module.GoVersion, files, newInfo()
	}
	pkg.Types, _ = config.Check(pkg.PkgPath, s.fset, files, pkg.TypesInfo) // all errors are in errs
	// Analyzers follow imports to learn from function bodies, and other modules' have been dropped.
	maps.DeleteFunc(pkg.Imports, func(_ string, imported *packages.Package) bool { return !isOwn(imported) })
	return errors.Join(errs...)
}

func (s source) parse(names []string, own bool) (files []*ast.File, err error) {
	mode := parser.SkipObjectResolution
	if own {
		mode = parser.ParseComments
	}
	for _, name := range names {
		file := s.files[name]
		if file == nil {
			if file, err = parser.ParseFile(s.fset, name, nil, mode); err != nil {
				return nil, err
			}
			if s.files[name] = file; !own {
				dropBodies(file)
			}
		}
		files = append(files, file)
	}
	return files, nil
}

// dropBodies frees most of a file's memory.
func dropBodies(file *ast.File) {
	for _, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil {
			function.Body.List = nil
		}
	}
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
	}
}

type imports map[string]*packages.Package

func (i imports) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := i[path]; pkg != nil {
		return pkg.Types, nil
	}
	return nil, fmt.Errorf("there is no package %s", path)
}

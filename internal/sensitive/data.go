package sensitive

import (
	"path"
	"slices"
	"strings"
)

var (
	databaseNames = list(`*.db *.db3 *.sqlite *.sqlite3 *.s3db *.db-wal *.sqlite-wal *.sqlite3-wal *.duckdb *.ddb *.mdb *.accdb *.mdf *.ibd
		*.fdb *.realm *.rdb *.aof *.litedb *.bolt *.boltdb`)
	// disposable are the words in the path of a database that is made again whenever it is missing.
	disposable = list(`test tests testing testdata fixture fixtures tmp temp cache thumbs coverage`)
	// remade are the names of what only a build, an install or a test run makes.
	remade = list(`build _build .build dist out target obj _site coverage .coverage htmlcov .nyc_output vendor node_modules .venv venv
		.tox .nox .next .nuxt .output .svelte-kit .angular .astro .docusaurus .expo .vite .parcel-cache .cache .turbo .eslintcache
		__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis *.egg-info *.pyc *.tsbuildinfo storybook-static test-results
		playwright-report .gradle cmake-build-* build-* CMakeFiles builddir bin DerivedData Pods .dart_tool .zig-cache zig-cache zig-out
		.stack-work dist-newstyle .phpunit.cache TestResults *.o *.class`)
	// remadeFiles are those of them that are files, and scratch the files that programs keep for themselves.
	remadeFiles = list(`.coverage .eslintcache *.pyc *.tsbuildinfo .phpunit.cache *.o *.class`)
	scratch     = list(`*.log *.out *.pid *.tmp *.swp *.swo *~ .DS_Store Thumbs.db`)
	// buildProducts are the names of directories that a tool may be told to fill.
	buildProducts = list(`build _build .build builds dist out output target bin obj site _site public book coverage htmlcov reports tmp .tmp temp
		vendor node_modules .venv venv env .tox .nox .next .nuxt .output .svelte-kit .cache .turbo __pycache__ .pytest_cache
		storybook-static test-results playwright-report generated gen`)
)

// IsDatabase reports whether a path in a project names a database whose data would be missed.
func IsDatabase(p string) bool {
	words := strings.FieldsFunc(p, func(r rune) bool { return r < 'a' || r > 'z' })
	return matchesAny(path.Base(p), databaseNames()) && !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(disposable(), word) })
}

// IsRemade reports whether files or directories of this name are build products or caches, if git ignores them.
func IsRemade(name string) bool { return matchesAny(name, remade()) }

// IsDisposable reports whether nobody would miss a directory or a file of this name, if git ignores it.
func IsDisposable(name string, isDir bool) bool {
	if isDir {
		return IsRemade(name)
	}
	return matchesAny(name, remadeFiles())
}

// IsScratch reports whether files of this name are logs and the like, which change all the time.
func IsScratch(name string) bool { return matchesAny(name, scratch()) }

// IsBuildProduct reports whether directories of this name are usually filled by a build.
func IsBuildProduct(name string) bool { return slices.Contains(buildProducts(), name) }

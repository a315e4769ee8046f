package risk

import (
	"regexp"
	"sync"
)

// readsAlike matches the commands that mean the same to PowerShell, cmd and a POSIX shell, or fail in one: plain
// or simply quoted words, after a program for which PowerShell has no alias that does anything else.
var readsAlike = sync.OnceValue(func() *regexp.Regexp {
	const (
		quoted = `'[\w./=+ -]+'|"[\w./=+ |,;()-]+"`
		// PowerShell splits -a.b in two, so a flag with a dot needs two dashes.
		word = quoted + `|--[\w./=+-]*|-[\w-]+|([A-Z]:/)?[\w./][\w./=+-]*`
		// To an alias, a colon could name another kind of drive, such as Env:.
		alias   = `(cat|ls|pwd|echo)( +(` + word + `))*`
		program = `(git|gh|rg|go|cargo|npm|pnpm|yarn|pytest|dotnet|make)( +(` + word + `|\w[\w./=+:~-]*))*`
		command = `(` + alias + `|` + program + `)`
	)
	return regexp.MustCompile(`^ *` + command + `( *(;|&&) *` + command + `)* *$`)
})

package doctor

import (
	"context"
	"errors"
	"io/fs"

	"tyba/internal/config"
	"tyba/internal/project"
)

// Settings checks that the user's settings, and those of the project around dir, can be read.
func Settings(dir string) Check {
	return Check{Name: "settings", Title: "Settings", Run: func(context.Context) (findings []Finding) {
		_, warnings, err := config.Load()
		if err != nil {
			findings = append(findings, Finding{Status: Failure, Message: err.Error(), Remedy: "correct the file: until then no session starts"})
		}
		file, err := config.ReadRepository(project.Find(dir).Root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			findings = append(findings, Finding{Status: Warning, Message: err.Error(), Remedy: "correct the file: until then it is ignored"})
		}
		for _, warning := range append(warnings, file.Warnings...) {
			findings = append(findings, Finding{Status: Warning, Message: warning, Remedy: "correct or remove it; `tyba config` shows every key"})
		}
		if findings == nil {
			return []Finding{Good("nothing is broken or unknown")}
		}
		return findings
	}}
}

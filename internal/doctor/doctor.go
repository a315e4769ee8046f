// Package doctor examines a machine: whether the gate holds on its agents, and
// what in the user's set-up weakens it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Patience is how long the checks may take, all at once.
const Patience = 18 * time.Second

// A Check examines one thing. It returns soon after its context ends.
type Check struct {
	// Name is stable, for scripts. Title is for people.
	Name, Title string
	Run         func(context.Context) []Finding
}

// Status is how bad a finding is.
type Status string

// The statuses.
const (
	OK Status = "ok"
	// Skipped is something that is not there to examine.
	Skipped Status = "skipped"
	// Warning weakens the gate, or keeps a feature from working.
	Warning Status = "warning"
	// Failure means that the gate does not hold, or that it could not be proven to.
	Failure Status = "failure"
)

// A Finding is one result of a check. All but the good ones have a remedy.
type Finding struct {
	// Check is filled in by [Run].
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

// Good returns a finding that needs no remedy.
func Good(format string, args ...any) Finding {
	return Finding{Status: OK, Message: fmt.Sprintf(format, args...)}
}

// Progress hears of the checks in their order.
type Progress interface {
	Waiting(Check)
	Found([]Finding)
}

// Run runs all checks at once and returns their findings in order. It fails only if it is interrupted.
func Run(ctx context.Context, checks []Check, progress Progress) (all []Finding, err error) {
	limited, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var running sync.WaitGroup
	defer running.Wait() // each clears up after itself
	results := make([]chan []Finding, len(checks))
	for i, check := range checks {
		results[i] = make(chan []Finding, 1)
		running.Go(func() { results[i] <- check.Run(limited) })
	}
	for i, check := range checks {
		progress.Waiting(check)
		findings := <-results[i]
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
		for j := range findings {
			findings[j].Check = check.Name
		}
		progress.Found(findings)
		all = append(all, findings...)
	}
	return all, nil
}

// Count returns how many findings have the status.
func Count(findings []Finding, status Status) (n int) {
	for _, f := range findings {
		if f.Status == status {
			n++
		}
	}
	return n
}

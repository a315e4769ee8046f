// Package testkit has the helpers that the tests of many packages want.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Timeout bounds every wait. It is only reached by a test that is failing.
const Timeout = time.Minute

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Await returns once a condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > Timeout {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Write makes a file, and the directories on the way to it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// ErrorOf drops the value of a call whose error is all that a test looks at.
func ErrorOf[T any](_ T, err error) error { return err }

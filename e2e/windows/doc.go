// Package windows tests whole sessions on Windows, with the real Codex. scripts/test-wine runs it.
package windows

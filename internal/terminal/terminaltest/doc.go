// Package terminaltest plays the person's terminal in tests: a real
// pseudo-terminal with an emulator on its far side, which answers queries as terminals do.
package terminaltest

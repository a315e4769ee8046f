// Package terminal runs a program in a pseudo-terminal and stands between it
// and the person's terminal, so that the program feels as it does alone and
// yet its screen can be covered for a while and a prompt typed into it.
//
// Begin with [Host]. Output is never redrawn on its way through: it is only
// watched, for the settings that the program makes and, on the alternate screen,
// for what it would take to paint that screen again.
package terminal

// A Size is the extent of a terminal in cells.
type Size struct{ Width, Height int }

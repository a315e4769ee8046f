// Package leader is `tyba _lead`, the small process that leads the session of a
// pseudo-terminal and runs the hosted program in it, as a shell would.
//
// The program cannot lead that session itself: a leader's process group is
// orphaned, and the kernel discards the signals that would suspend it. A leader
// also outlives a host that is killed, long enough to end the program and give
// the person's terminal back.
//
// It is served from this package's init, before the libraries of the other
// commands have taken time and memory, so its imports are kept few.
package leader

// Verb is the command that makes this binary a leader.
const Verb = "_lead"

// Package pipe is the client's end of a Windows named pipe. The hook uses it,
// so it imports nothing that os does not.
package pipe

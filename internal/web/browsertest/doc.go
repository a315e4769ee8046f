// Package browsertest drives a real headless Chromium as a person would: by mouse,
// finger and keyboard. It speaks the DevTools protocol over a pipe, so it opens no
// port, and it spares the tests the compiling of a client for that whole protocol.
package browsertest

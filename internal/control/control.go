// Package control is how front ends reach sessions: the protocol of the control
// channel, its server, and the one client that finds and follows all sessions.
package control

// Package address says which machine an argument points at.
package address

import (
	"net/url"
	"slices"
	"strings"

	"tyba/internal/risk/hole"
)

// IsURL reports whether arg is a URL, or git's short form of one.
func IsURL(arg string) bool {
	scheme, _, found := strings.Cut(arg, "://")
	return found && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+:") == "" || strings.HasPrefix(arg, "git@")
}

// Host returns the machine that a URL or a bare address names, or the address itself if that is unclear.
func Host(address string) string {
	authority := authority(address)
	parsed, err := url.Parse("//" + strings.ReplaceAll(authority, ":"+hole.Number, ":1"))
	if err != nil || parsed.Hostname() == "" || hole.In(parsed.Host) || hole.Wild(authority) {
		return address
	}
	return strings.ToLower(parsed.Hostname())
}

// IsLocal reports whether an address is sure to be on this machine.
func IsLocal(address string) bool {
	name := Host(address)
	below, found := strings.CutSuffix(name, ".localhost")
	return slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1"}, name) ||
		found && strings.Trim(below, "abcdefghijklmnopqrstuvwxyz0123456789-.") == ""
}

// IsRemote reports whether arg is a URL that leads to another machine. Those of files have no host.
func IsRemote(arg string) bool {
	_, rest, _ := strings.Cut(arg, "://")
	return IsURL(arg) && !IsLocal(arg) && !strings.HasPrefix(rest, "/")
}

// Port returns the port that an HTTP request to a URL or a bare address goes to.
func Port(address string) string {
	scheme, _, _ := strings.Cut(address, "://")
	parsed, err := url.Parse("//" + authority(address))
	switch {
	case err != nil:
		return ""
	case parsed.Port() != "":
		return strings.TrimLeft(parsed.Port(), "0")
	case scheme == "https":
		return "443"
	}
	return "80"
}

func authority(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found && IsURL(address) {
		address = rest
	}
	// What follows the authority need not be well formed.
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		return address[:end]
	}
	return address
}

package remote

import (
	"fmt"
	"strings"
	"unicode"
)

// A Host is a destination as ssh takes it: an alias, user@name or an ssh:// address.
type Host string

// ParseHost checks a destination that a user typed. ssh hands parts of it on to
// other programs and to shells, so no part may look like an option or like code.
func ParseHost(name string) (Host, error) {
	const maxName = 255
	foreign := func(r rune) bool { return !isPlain(r) && !strings.ContainsRune("._-+@:/%[]", r) }
	option := strings.Contains("@"+name, "@-") || strings.Contains(name, "/-") || strings.Contains(name, "[-")
	if name == "" || len(name) > maxName || option || strings.ContainsFunc(name, foreign) {
		return "", fmt.Errorf("%q is no host: use a name from your ssh config, user@name or ssh://user@name:port", name)
	}
	return Host(name), nil
}

// Qualify returns the name that a host's session or request has here, such as "devbox:7".
// No id of this machine has a colon, so a host cannot pass its own off as one.
func Qualify[ID ~string](host Host, id ID) ID { return ID(host) + ":" + id }

// Split undoes [Qualify]. The host is empty for an id of this machine.
func Split[ID ~string](id ID) (Host, ID) {
	at := strings.LastIndexByte(string(id), ':')
	if at <= 0 {
		return "", id
	}
	return Host(id[:at]), id[at+1:]
}

// isID reports whether a host may call a session or a request so.
func isID[ID ~string](id ID) bool {
	const maxID = 20
	return id != "" && len(id) <= maxID && !strings.ContainsFunc(string(id), func(r rune) bool { return !isPlain(r) })
}

func isPlain(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

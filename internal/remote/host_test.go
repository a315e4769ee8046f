package remote

import (
	"slices"
	"strings"
	"testing"
)

func TestParseHost(t *testing.T) {
	for _, name := range []string{"devbox", "dev-box.example.com", "me@10.0.0.7", "ssh://me@lab:2222", "fe80::1%eth0", "ssh://[::1]:22", "a+b@c_d"} {
		host, err := ParseHost(name)
		if err != nil {
			t.Error(err)
		}
		if args := sshArgs(host, false); !slices.Equal(args[len(args)-3:len(args)-1], []string{"--", name}) {
			t.Errorf("%q does not follow the end of the options: %q", name, args)
		}
		if back, id := Split(Qualify(host, "7")); back != host || id != "7" {
			t.Errorf("request 7 of %q comes back as %q of %q", host, id, back)
		}
	}
	for _, name := range []string{
		"", "-v", "-oProxyCommand=true", "me@-oX", "ssh://-oX", "ssh://[-oX]", "a b", "a\nb", "a;b", "$(b)", "`b`", "a'b", "a|b", "dévbox", strings.Repeat("a", 256),
	} {
		if _, err := ParseHost(name); err == nil {
			t.Errorf("%q is taken for a host", name)
		}
	}
}

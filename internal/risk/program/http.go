package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/redact"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// A request is what an HTTP client is asked to do.
type request struct {
	addresses []string
	// understood is set if every flag is known, so that it goes to those addresses and nowhere else.
	understood bool
	// sends is set for a body, or a method that does more than ask.
	sends, redirects bool
	// files are those that it sends, where "-" is its input.
	files []string
}

func (c *call) request(r request) {
	if !r.understood || len(r.addresses) == 0 {
		c.does(effect.Network)
	}
	c.read(r.files...)
	c.downloaded = true
	for _, target := range r.addresses {
		if file, found := strings.CutPrefix(target, "file://"); found {
			c.read(file)
		}
		scheme, _, found := strings.Cut(target, "://")
		port := grant.New(grant.LocalPort, address.Port(target))
		switch {
		case !r.understood:
		case found && scheme != "http" && scheme != "https":
			c.does(effect.Network)
		case c.asksRegistry(r, target):
			c.Emit(effect.Effect{Kind: effect.Query, Subject: c.name, Grant: grant.New(grant.Query, "packages"), Wider: grant.New(grant.Project)})
		case !address.IsLocal(target):
			c.Emit(effect.Effect{Kind: effect.Network, Subject: c.name, Wider: c.permissionFor(r, target)})
		case c.sendsToken(r):
			c.does(effect.Credentials)
		case r.sends:
			c.Emit(effect.Effect{Kind: effect.LocalChange, Subject: c.name, Grant: port})
		default:
			c.Emit(effect.Effect{Kind: effect.Localhost, Subject: c.name, Grant: grant.New(grant.Localhost), Member: port})
		}
	}
}

var (
	// plainURL has no user, and nothing in its host that a client would expand or read in its own way.
	plainURL    = lazyRegexp(`^(https?://)?[A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?([/?#]|$)`)
	keyOrCookie = lazyRegexp(`(?i)[?&](key|sig|signature|auth)=|\s(-b|--cookie) \w+=|cookie:`)
	// nestedURL is the usual way to have a host redirect to another.
	nestedURL = lazyRegexp(`(?i)[?&].*(//|%2f%2f|https?(:|%3a))`)
)

// registryQuery matches the routes at which the public registries describe a package.
var registryQuery = lazyRegexp(`^https://(registry\.npmjs\.org/@?[\w.%-]+(/\w[\w.-]*){0,2}|pypi\.org/pypi(/[\w.-]+){1,2}/json|crates\.io/api/v1/crates(/[\w.+-]+){1,2}|` +
	`rubygems\.org/api/v[12](/[\w.-]+)+\.json|proxy\.golang\.org(/[\w.!-]+)+/@(latest|v/list)|repo\.packagist\.org/p2(/[\w.-]+){2})$`)

// asksRegistry reports whether a request does what `npm view` and its kin do.
func (c *call) asksRegistry(r request, target string) bool {
	return !r.sends && registryQuery().MatchString(target) && !c.permissionFor(r, target).IsZero()
}

// sendsToken is for this machine, whose servers take made-up passwords all day.
func (c *call) sendsToken(r request) bool {
	line := c.textSent(r)
	return redact.HasToken(line) || c.searched && r.sends && hole.Wild(line)
}

func (c *call) textSent(r request) string {
	return c.name + " " + strings.Join(c.args, " ") + " " + c.textOf(r.files)
}

// permissionFor returns the standing permission for a request, unless that may send a secret or end at another host.
func (c *call) permissionFor(r request, target string) grant.Grant {
	line := c.textSent(r)
	mayLeave := r.redirects && (r.sends || nestedURL().MatchString(target))
	if !plainURL().MatchString(target) || mayLeave || hole.Wild(line) || redact.Text(line) != line || keyOrCookie().MatchString(line) {
		return grant.Grant{}
	}
	return grant.New(grant.Connect, address.Host(target))
}

// textOf returns all that these files may hold, where "-" is the command's input.
func (c *call) textOf(files []string) (text string) {
	for _, file := range files {
		texts := []string{c.Stdin}
		if file != "-" && file != "/dev/stdin" {
			texts, _ = c.Texts(file)
		}
		text += "\n" + strings.Join(texts, "\n")
	}
	return text
}

func onlyAsks(methods []string) bool {
	return !slices.ContainsFunc(methods, func(method string) bool { return !among(strings.ToUpper(method), "GET HEAD OPTIONS") })
}

func curl(c *call) {
	const sends = "-d -F -T --data --data-raw --data-binary --data-urlencode --json --form --upload-file"
	a := c.parse(`-046#fgGiIkLNsSv -AbdeFHmruwX= -T< -cDo> --silent --show-error --fail --fail-with-body --include --head --get
		--location --insecure --verbose --compressed --globoff --no-buffer --no-progress-meter --http1.1 --http2 --ipv4 --ipv6
		--max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --retry-connrefused --retry-all-errors --header=
		--request= --user= --user-agent= --cookie= --write-out= --url= --noproxy= --output> --dump-header> --cookie-jar>
		--data= --data-raw= --data-binary= --data-urlencode= --json= --form= --upload-file< --referer= --max-redirs= --fail-early`)
	format := strings.Join(a.values("-w --write-out"), "")
	r := request{
		addresses: append(a.values("--url"), a.operands...), files: a.values("-T --upload-file"), redirects: a.has("-L --location"),
		understood: len(a.unknown) == 0 && !strings.Contains(format, "%output") && !hole.Wild(format),
		sends: !onlyAsks(a.values("-X --request")) || a.has(sends) && (!a.has("-G --get") || a.has("-F -T --form --upload-file --json") ||
			losesData().MatchString(strings.Join(a.values(sends), " "))),
	}
	for _, o := range a.options {
		switch match := curlFile().FindStringSubmatch(o.value); {
		case among(o.name, "-b --cookie") && !strings.Contains(o.value, "="):
			r.files = append(r.files, o.value)
		case match != nil && (match[1] == "" || among(o.name, "-F --form --data-urlencode")) && among(o.name, sends+" -H --header -w --write-out"):
			r.files = append(r.files, strings.Split(strings.ReplaceAll(match[2], `"`, ""), ",")...)
		}
	}
	c.request(r)
}

// curlFile matches a value that names a file: @file, name@file, name=@file;type=… and name=<file.
var curlFile = lazyRegexp(`^([^=@]*=?)[@<]([^;]*)`)

func wget(c *call) {
	a := c.parse(`-qS -tT= -O> --quiet --spider --server-response --tries= --timeout= --header= --output-document> --post-file= --post-data= --max-redirect=`)
	if !a.has("-O --output-document --spider") {
		c.does(effect.UnknownFiles)
	}
	c.request(request{
		addresses: a.operands, files: a.values("--post-file"), understood: len(a.unknown) == 0,
		sends: a.has("--post-file --post-data"), redirects: a.value("--max-redirect") != "0",
	})
}

func httpie(c *call) {
	a := c.parse(`-bfhjv --body --form --headers --json --verbose --check-status --ignore-stdin --timeout= --print= --pretty=`)
	// Without a method, input makes it a POST.
	r, words := request{understood: len(a.unknown) == 0, sends: !a.has("--ignore-stdin")}, a.operands
	if len(words) > 1 && among(strings.ToUpper(words[0]), "GET HEAD OPTIONS POST PUT PATCH DELETE") {
		r.sends, words = !onlyAsks(words[:1]), words[1:]
	}
	for i, word := range words {
		_, file, namesFile := strings.Cut(word, "@")
		switch {
		case i == 0 && strings.HasPrefix(word, ":"):
			r.addresses = []string{"localhost" + word}
		case i == 0:
			r.addresses = []string{word}
		case namesFile:
			r.sends, r.files = true, append(r.files, strings.Split(file, ";")[0])
		default:
			r.sends = true
		}
	}
	if r.sends && !a.has("--ignore-stdin") {
		r.files = append(r.files, "-")
	}
	c.request(r)
}

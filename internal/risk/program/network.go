package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

func network() table {
	return table{
		"curl":           curl,
		"wget":           wget,
		"http https xh":  httpie,
		"rsync":          rsync,
		"nc ncat netcat": netcat,
		`ssh scp sftp ftp lftp tftp telnet mosh autossh sshpass sshfs ssh-copy-id ssh-keyscan socat dig nslookup host whois
			ping ping6 traceroute tracepath mtr nmap tcpdump aria2c axel lynx links w3m yt-dlp youtube-dl rclone grpcurl websocat
			wscat ngrok cloudflared tailscale smbclient ldapsearch ab wrk hey getent huggingface-cli hf`: always(effect.Network),
		"mail mailx sendmail mutt msmtp swaks": always(effect.Publish),
	}
}

// request records a request to these addresses, which only asks if it is plain.
func (c *call) request(addresses []string, plain bool) {
	for _, target := range addresses {
		if file, found := strings.CutPrefix(target, "file://"); found {
			c.read(file)
		}
		scheme, _, found := strings.Cut(target, "://")
		plain = plain && address.IsLocal(target) && (!found || scheme == "http" || scheme == "https")
	}
	if plain && len(addresses) > 0 {
		c.grantable(effect.Localhost, grant.New(grant.Localhost))
	} else {
		c.does(effect.Network)
	}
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
		--data= --data-raw= --data-binary= --data-urlencode= --json= --form= --upload-file<`)
	for _, value := range a.values(sends + " -H --header -w --write-out") {
		if before, file, found := strings.Cut(value, "@"); found && (before == "" || strings.HasSuffix(before, "=")) {
			c.read(file)
		}
	}
	for _, cookie := range a.values("-b --cookie") {
		if !strings.Contains(cookie, "=") {
			c.read(cookie)
		}
	}
	format := strings.Join(a.values("-w --write-out"), "")
	c.request(append(a.values("--url"), a.operands...), len(a.unknown) == 0 && onlyAsks(a.values("-X --request")) &&
		(!a.has(sends) || a.has("-G --get") && a.only("-s -S -G --get -d --data --data-urlencode -H")) && !strings.Contains(format, "%output") && !hole.Wild(format))
}

func wget(c *call) {
	a := c.parse(`-qS -tT= -O> --quiet --spider --server-response --tries= --timeout= --header= --output-document> --post-file<`)
	if !a.has("-O --output-document --spider") {
		c.does(effect.UnknownFiles)
	}
	c.request(a.operands, len(a.unknown) == 0 && !a.has("--post-file"))
}

func httpie(c *call) {
	a := c.parse(`-bhv --body --headers --ignore-stdin --timeout=`)
	addresses := a.operands
	if len(addresses) > 0 && onlyAsks(addresses[:1]) {
		addresses = addresses[1:]
	}
	if len(addresses) == 1 && strings.HasPrefix(addresses[0], ":") {
		addresses = []string{"localhost" + addresses[0]}
	}
	// Without a method, input makes it a POST.
	c.request(addresses, len(a.unknown) == 0 && len(addresses) == 1 && (len(a.operands) == 2 || a.has("--ignore-stdin")))
}

func netcat(c *call) {
	a := c.parse(`-nvz -w=`)
	c.request([]string{a.operand(0)}, a.has("-z") && len(a.unknown) == 0)
}

func rsync(c *call) {
	a := c.strict(`-acghilnoprtuvzP -e! --archive --recursive --verbose --compress --progress --dry-run --checksum --update --exclude=
		--include= --delete --delete-after --delete-before --delete-excluded --remove-source-files --rsh!`)
	for i, operand := range a.operands {
		switch before, _, found := strings.Cut(operand, ":"); {
		case found && !strings.Contains(before, "/"):
			c.does(effect.Network)
		case i < len(a.operands)-1 || i == 0:
			c.touch(effect.Read, effect.Tree, operand)
			if a.has("--remove-source-files") {
				c.touch(effect.Delete, effect.Tree, operand)
			}
		default:
			c.unpack(operand)
			if a.has("--delete --delete-after --delete-before --delete-excluded") {
				c.touch(effect.Delete, effect.Tree, operand)
			}
		}
	}
	c.does(effect.Inspect)
}

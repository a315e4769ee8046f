package program

import (
	"strings"

	"tyba/internal/risk/address"
	"tyba/internal/risk/effect"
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

func netcat(c *call) {
	a := c.parse(`-nvz -w=`)
	c.request(request{addresses: []string{a.operand(0)}, understood: a.has("-z") && len(a.unknown) == 0 && address.IsLocal(a.operand(0))})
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

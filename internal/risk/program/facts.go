package program

import (
	"slices"
	"strings"

	"tyba/internal/grant"
	"tyba/internal/risk/effect"
	"tyba/internal/risk/envvar"
	"tyba/internal/risk/hole"
)

// facts are the programs that tell harmless things about the machine.
func facts() table {
	return table{
		"true false":                      func(c *call) { c.does(effect.Inspect); c.Stdout = "" },
		"sleep":                           func(c *call) { c.does(effect.Inspect) },
		"wait":                            talker(`-n`),
		"jobs dirs":                       talker(`-lprsv`),
		"man":                             manual,
		"pwd":                             pwd,
		"which type whereis where whence": which,
		"date":                            date,
		"nproc":                           both(fact(`--all`), printsNumber),
		"getconf":                         both(talker(``), printsNumber),
		"id groups":                       talker(`-gGnru`),
		"whoami logname tty arch uuidgen clear users who": fact(``),
		"uname":                      fact(`-aimnoprsv --all --machine --kernel-name --kernel-release`),
		"hostname":                   fact(`-Is --short`),
		"uptime":                     fact(`-ps`),
		"free":                       fact(`-bghkmtw --human`),
		"df":                         lister(effect.File, `-aghHiklmPT --human-readable --output?`),
		"lscpu lsblk vm_stat locale": fact(`-a`),
		"lsb_release":                fact(`-acdirs`),
		"sw_vers":                    fact(`LONG -productName -productVersion -buildVersion`),
		"ulimit":                     fact(`-aHnSsuv`),
		"umask":                      fact(`-S`),
		"cal":                        talker(`-3y`),
		"tput":                       talker(``),
		"vmstat iostat":              talker(`-c= -w`),
		"lspci lsusb lsmod":          fact(`-kv`),
		"nvidia-smi":                 fact(`-Lq --list-gpus --query-gpu= --query-compute-apps= --format=`),
		"pkg-config pkgconf":         pkgConfig,
		"sysctl":                     sysctl,
		"ps":                         ps,
		"pgrep pidof":                both(talker(`-acfilnoqvx -dgPtuU= --full --list-full --list-name --count --exact`), seeksProcesses),
		"lsof":                       lsof,
		"ss netstat":                 fact(`-46aelnoprstuvwxH --listening --tcp --udp --numeric --processes`),
		"printenv":                   printenv,
		"xcode-select":               given("--install -s --switch -r --reset", effect.Machine, fact(`-p --print-path`)),
	}
}

func manual(c *call) {
	c.does(effect.Inspect)
	for _, page := range c.strict(`-fkw`).operands {
		if !isWord(page) && !hole.Numeric(page) {
			c.unknownFlag(page)
		}
	}
}

func printsNumber(c *call) {
	if c.name == "nproc" || c.says("_NPROCESSORS_ONLN") {
		c.Stdout = hole.Number + "\n"
	}
}

func seeksProcesses(c *call) { c.soughtProcesses = true }

func pwd(c *call) {
	fact(`-LP`)(c)
	c.Stdout = c.Dir + "\n"
	if len(c.args) > 0 {
		c.Stdout = c.View().Resolve(c.Dir) + "\n"
	}
}

func which(c *call) {
	a := c.strict(`-abpPstv --all`)
	c.does(effect.Inspect)
	if c.name == "which" && len(c.args) == 1 && isWord(a.operand(0)) {
		if file := c.View().LookPath(c.Dir, a.operand(0)); file != "" {
			c.Stdout = file + "\n"
		}
	}
}

func date(c *call) {
	a := c.strict(`-juR -I? -drvs= -f< --utc --date= --iso-8601? --rfc-3339= --rfc-email --set=`)
	c.does(effect.Inspect)
	c.list(a.values("-r")...)
	for _, operand := range a.operands {
		if !strings.HasPrefix(operand, "+") && !a.has("-j") {
			c.does(effect.Machine)
		}
	}
	if a.has("-s --set") {
		c.does(effect.Machine)
	}
	if format, found := strings.CutPrefix(a.operand(0), "+%"); found {
		switch bare := strings.NewReplacer("%", "", "-", "", "_", "").Replace(format); {
		case format == "s" || format == "s%N":
			c.Stdout = hole.Number + "\n"
		case strings.Trim(bare, "YmdHMSFT") == "":
			c.Stdout = hole.Token + "\n"
		}
	}
}

func sysctl(c *call) {
	a := c.parse(`-adn`)
	c.does(effect.Inspect)
	if len(a.unknown) > 0 || strings.ContainsAny(strings.Join(a.operands, ""), "="+hole.Any) {
		c.does(effect.Machine)
	}
	if a.has("-n") && strings.HasSuffix(a.operand(0), "cpu") {
		c.Stdout = hole.Number + "\n"
	}
}

// ps is harmless unless it is asked for the environment of processes.
func ps(c *call) {
	a := c.strict(`-aAcefFHjlLmMrTwx -CgoOpPtuU= --sort= --pid= --ppid= --forest --no-headers`)
	c.does(effect.Inspect)
	c.soughtProcesses = true
	for _, operand := range a.operands {
		if strings.Trim(operand, "acfhjlmruwx0123456789,"+hole.Number) != "" {
			c.unknownFlag(operand)
		}
	}
	// With an x, procps reads the flags as BSD's, in which e asks for the environment.
	flags := strings.Join(slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "--") }), "")
	if strings.Contains(strings.Join(a.values("-o -O"), ","), "env") || strings.Contains(flags, "x") && strings.Contains(flags, "e") {
		c.does(effect.ShowEnv)
	}
}

func lsof(c *call) {
	a := c.strict(`-abnPtUw -is? -cdpu=`)
	c.does(effect.Inspect)
	if strings.Contains(strings.Join(c.args, ""), "@") {
		c.does(effect.Network) // it looks the host up
	}
	if a.has("-t") && a.has("-i") && !a.has("-c -u") && strings.Contains(strings.Join(c.args, ""), ":") {
		c.Stdout = hole.Number + "\n"
		for _, arg := range c.args {
			if _, ports, found := strings.Cut(arg, ":"); found && !strings.HasPrefix(arg, "-s") && !strings.HasSuffix(arg, "LISTEN") {
				for port := range strings.SplitSeq(ports, ",") {
					c.soughtPorts[port] = true
				}
			}
		}
	} else {
		c.soughtProcesses = true
	}
}

func printenv(c *call) {
	if len(c.args) == 0 {
		c.grantable(effect.ShowEnv, grant.New(grant.Environment))
	}
	for _, name := range c.args {
		switch {
		case !isWord(name):
			c.does(effect.UnknownValue)
		case envvar.Public(name):
			c.does(effect.Inspect)
		case envvar.Secret(name):
			c.note(effect.Credentials, "$"+name)
		default:
			c.Emit(effect.Effect{Kind: effect.ReadVariable, Subject: name, Grant: grant.New(grant.ReadVariable, name)})
		}
	}
}

// pkgConfig prints the flags that an installed library is built with, which are as trusted as the library.
func pkgConfig(c *call) {
	talker(`--modversion --cflags --libs --exists --list-all --static --variable= --atleast-version=`)(c)
	if c.says("--cflags --libs") && !c.says("--variable") && !slices.ContainsFunc(c.args, func(arg string) bool { return strings.Contains(arg, "/") || strings.HasSuffix(arg, ".pc") }) {
		c.Stdout = "-l" + hole.Number + "\n"
	}
}

package program

import (
	"slices"
	"strings"

	"tyba/internal/risk/effect"
)

// devices holds the tools for phones, simulators, boards and virtual machines, whose storage is data like any other.
func devices() table {
	return table{
		"adb": verbs(`-de -st=`, table{
			"uninstall": always(effect.Destroy), "shell exec-out emu": deviceShell,
			"reboot root unroot remount sideload restore disable-verity": always(effect.Service), "connect pair tcpip": always(effect.Network),
		}),
		"fastboot":         unless(`(devices|getvar)`+operands, always(effect.Destroy)),
		"simctl devicectl": unless(`(list)`+operands+`(?: -j| --json)?`, wiping("erase delete uninstall reset")),
		"emulator":         wiping("-wipe-data"),
		"avdmanager multipass lxc incus virsh VBoxManage vboxmanage tart orb orbctl ddev lando btrfs nvme hdparm": wiping(`delete undefine
			unregistervm vol-delete vol-wipe snapshot-delete format sanitize --security-erase`),
		"esptool esptool.py idf.py nrfjprog st-flash pio platformio": wiping("erase erase_flash erase-flash erase_region --eraseall --recover"),
	}
}

// wiping is a program that tyba knows only these words of, which destroy data.
func wiping(words string) rule {
	return func(c *call) { pick(c.says(words), always(effect.Destroy), unknownProgram)(c) }
}

// deviceShell runs a command on the device, where tyba cannot tell what a path means.
func deviceShell(c *call) {
	words := strings.Fields(strings.Join(c.args, " "))
	if anyAmong(words, "clear uninstall rm wipe dd mkfs recovery format delete") || slices.ContainsFunc(words, func(word string) bool {
		return strings.HasSuffix(word, "MASTER_CLEAR") || strings.HasSuffix(word, "FACTORY_RESET")
	}) {
		c.does(effect.Destroy)
	}
	c.args = words
	if strings.ContainsAny(strings.Join(words, ""), ";&|`$<>") {
		c.does(effect.Arbitrary)
	}
	unknownVerb(c)
}

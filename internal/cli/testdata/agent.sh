#!/bin/sh
# A stand-in for an agent. It writes down the variables that it is given, and
# sends each line of ../calls, if there is such a file, through tyba's hook.
if [ "$1" = --version ]; then
	echo "9.0.0 ($(basename "$0"))"
	exit
fi
env >given
export GORACE=atexit_sleep_ms=0
echo '{"hook_event_name":"SessionStart"}' | tyba _hook
[ -e ../calls ] || exit 0
while read -r event; do
	printf '%s\n' "$event" | tyba _hook >/dev/null
	echo "hook exited $?"
done <../calls

// Command tyba is an approval gate for coding agents.
package main

import (
	"os"

	"tyba/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }

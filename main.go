// Command planstep is an MCP server that keeps an agent's plan as checked, durable state.
package main

import (
	"os"

	"github.com/planstep/planstep/internal/cli"
)

func main() { os.Exit(cli.Main()) }

// Command inspector opens the inspector on your plans, as `planstep inspect` does.
// With -demo it opens on a scratch store, which scripted agents fill through tool calls.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/planstep/planstep/server"
)

func main() {
	demo := flag.Bool("demo", false, "show sample plans in a scratch store")
	address := flag.String("addr", "127.0.0.1:0", "the loopback `address` to serve at")
	store := flag.String("store", "", "the `store` to show (default: the one that planstep uses)")
	flag.Parse()
	if flag.NArg() > 0 || *demo && *store != "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*demo, *address, *store); err != nil {
		fmt.Fprintln(os.Stderr, strings.Map(printable, err.Error()))
		os.Exit(1)
	}
}

func run(demo bool, address, store string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if demo {
		return runDemo(ctx, address)
	}
	planstep, err := server.New(server.Options{Store: store})
	if err != nil {
		return err
	}
	defer func() { _ = planstep.Close() }() // each decision is already stored
	return planstep.ServeInspector(ctx, server.InspectorOptions{Address: address})
}

// printable keeps a control character in an error, from a file's name perhaps, from acting on the terminal.
func printable(r rune) rune {
	if r == '\n' || unicode.IsGraphic(r) {
		return r
	}
	return unicode.ReplacementChar
}

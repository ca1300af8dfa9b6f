// Command inspector opens the inspector on your plans, as `planstep inspect` does.
// With -demo it opens on a scratch store, which scripted agents fill through tool calls.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/inspector"
)

func main() {
	demo := flag.Bool("demo", false, "show sample plans in a scratch store")
	address := flag.String("addr", inspector.AnyPort, "the loopback `address` to serve at")
	store := flag.String("store", "", "the `store` to show (default: the one that planstep uses)")
	flag.Parse()
	if flag.NArg() > 0 || *demo && *store != "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*demo, *address, *store); err != nil {
		fmt.Fprintln(os.Stderr, text.Printable(err.Error()))
		os.Exit(1)
	}
}

func run(demo bool, address, store string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	settings, err := config.Load("", map[string]string{"store": store})
	if err != nil {
		return err
	}
	launch := inspector.Launch{Address: address, OpenBrowser: settings.OpenBrowser}
	if demo {
		return runDemo(ctx, launch)
	}
	a, err := app.Open(settings)
	if err != nil {
		return err
	}
	defer a.Close()
	return launch.Run(ctx, a.Engine, os.Stdout)
}

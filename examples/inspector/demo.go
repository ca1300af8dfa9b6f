package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/planstep/planstep/server"
)

func runDemo(ctx context.Context, address string) error {
	scratch, err := os.MkdirTemp("", "planstep-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	store, shopFolder := filepath.Join(scratch, "plans.db"), filepath.Join(scratch, "shop")
	if err := os.Mkdir(shopFolder, 0o700); err != nil {
		return err
	}
	// The page has the user's settings, which say whether to open a browser. The agents have none of them.
	page, err := server.New(server.Options{
		Store: store, Workspace: shopFolder, Settings: map[string]string{"tenant": "default"},
	})
	if err != nil {
		return err
	}
	defer func() { _ = page.Close() }() // the store is about to be removed
	if err := dropSettingsFromEnvironment(); err != nil {
		return err
	}

	// A process serves one stdio client at a time, so the first agent leaves before the second comes.
	research, err := connect(ctx, store, filepath.Join(scratch, "research"))
	if err != nil {
		return err
	}
	if err := errors.Join(research.play(ctx, "answered"), research.close()); err != nil {
		return err
	}
	shop, err := connect(ctx, store, shopFolder)
	if err != nil {
		return err
	}
	defer func() { _ = shop.close() }() // the store is about to be removed
	for _, script := range []string{"blocked", "checklist", "held"} {
		if err := shop.play(ctx, script); err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	finished := make(chan error, 1)
	options := server.InspectorOptions{Address: address, PlanID: shop.planID}
	go func() { finished <- shop.play(ctx, "approved") }()
	err = page.ServeInspector(ctx, options)
	stop()
	if failure := <-finished; !errors.Is(failure, context.Canceled) {
		err = errors.Join(err, failure)
	}
	return err
}

func dropSettingsFromEnvironment() (err error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PLANSTEP_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}

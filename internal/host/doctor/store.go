package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/store"
	"github.com/planstep/planstep/internal/sys/text"
)

const storeSubject = "store"

func checkStore(ctx context.Context, a *app.App) Finding {
	location := a.Settings.Store
	if _, err := os.Stat(location); filepath.IsAbs(location) && errors.Is(err, fs.ErrNotExist) {
		if err := tryCreating(location); err != nil {
			return found(storeSubject, Failed, "%s cannot be made: %v; choose another --store", location, err)
		}
		return found(storeSubject, OK, "%s: will be made with the first plan", location)
	}
	plans, err := readAll(ctx, a.Engine)
	if err == nil {
		err = tryWriting(ctx, location)
	}
	if err != nil {
		return found(storeSubject, Failed, "%v", err)
	}
	return found(storeSubject, OK, "%s: can be written, and holds %s", config.WithoutSecrets(location), text.Count(plans, "readable plan"))
}

// readAll reads every record of every plan, since damage to one shows only when it is read.
func readAll(ctx context.Context, e *engine.Engine) (plans int, err error) {
	headers, err := e.List(ctx, engine.Query{})
	if err != nil {
		return 0, err
	}
	for _, header := range headers {
		if _, err := e.Document(ctx, header.ID); err != nil {
			return 0, fmt.Errorf("plan %s: %w", header.ID, err)
		}
	}
	return len(headers), nil
}

func tryWriting(ctx context.Context, location string) error {
	plans, err := app.OpenStore(location)
	if err != nil {
		return err
	}
	defer plans.Close()
	return store.Touch(ctx, plans)
}

// tryCreating makes and removes a file in the nearest folder above path that exists.
func tryCreating(path string) error {
	dir := filepath.Dir(path)
	probe, err := os.CreateTemp(dir, ".planstep-")
	if errors.Is(err, fs.ErrNotExist) && dir != path {
		if _, statErr := os.Stat(dir); statErr != nil {
			return tryCreating(dir)
		}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", dir, cause.Err)
	}
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Package doctor finds out why planstep does not work in a host, by trying what the host would try.
package doctor

import (
	"context"
	"fmt"
	"iter"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hostsetup"
)

// Status is the outcome of one check.
type Status string

// Only Failed makes the doctor command exit non-zero.
const (
	OK      Status = "ok"
	Warning Status = "warn"
	Failed  Status = "fail"
	Skipped Status = "skip"
)

// Finding is the outcome of checking one thing.
type Finding struct {
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
}

func found(subject string, status Status, format string, args ...any) Finding {
	return Finding{Subject: subject, Status: status, Detail: fmt.Sprintf(format, args...)}
}

// checkIfPresent checks something that most hosts do not have.
type checkIfPresent func(context.Context, hostsetup.File) (_ Finding, present bool)

// Examine checks the settings (or reports why they could not be loaded), the store, and each file's
// entry. It changes no plan and makes no store.
func Examine(ctx context.Context, settings config.Settings, loadErr error, files []hostsetup.File) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, finding := range checkLocal(ctx, settings, loadErr) {
			if !yield(finding) {
				return
			}
		}
		for _, file := range files {
			if finding := checkHost(ctx, file); ctx.Err() != nil || !yield(finding) {
				return
			}
			for _, check := range []checkIfPresent{checkHooks, checkPlugin, checkBackups} {
				if finding, present := check(ctx, file); ctx.Err() != nil || present && !yield(finding) {
					return
				}
			}
		}
	}
}

func checkLocal(ctx context.Context, settings config.Settings, err error) []Finding {
	const subject = "configuration"
	var a *app.App
	if err == nil {
		a, err = app.Open(settings)
	}
	if err != nil {
		return []Finding{found(subject, Failed, "%v", err), found(storeSubject, Skipped, "not tried until the configuration is mended")}
	}
	defer a.Close()
	source := settings.File
	if source == "" {
		source = "no file, so flags, variables and defaults apply"
	}
	findings := []Finding{found(subject, OK, "%s", source), checkStore(ctx, a)}
	for _, store := range settings.StoresLeftOut() {
		findings = append(findings, found("second store", Warning,
			"%s has plans that this store lacks; copy them with `planstep migrate`, then move that file away", store))
	}
	return findings
}

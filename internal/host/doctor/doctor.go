// Package doctor finds out why planstep does not work in a host, by trying what the host would try.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/planstep/planstep/internal/app"
	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/gate"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/run"
	"github.com/planstep/planstep/internal/run/host"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/view/advice"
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

// Examine checks the settings (or reports why they could not be loaded), the store, the rules and each
// file's entry. It changes no plan and makes no store.
func Examine(ctx context.Context, settings config.Settings, loadErr error, files []hostsetup.File) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, finding := range checkLocal(ctx, settings, loadErr) {
			if !yield(finding) {
				return
			}
		}
		anyHost := false
		tell := func(finding Finding) bool {
			anyHost = anyHost || finding.Status != Skipped
			return yield(finding)
		}
		for _, file := range files {
			if finding := checkHost(ctx, file); ctx.Err() != nil || !tell(finding) {
				return
			}
			for _, check := range []checkIfPresent{checkHooks, checkPlugin, checkBackups} {
				if finding, present := check(ctx, file); ctx.Err() != nil || present && !tell(finding) {
					return
				}
			}
		}
		if !anyHost {
			yield(found("hosts", Warning, "no host is set up in these files, so run `planstep install HOST`. "+
				"With --project, both commands use the project's files, and without it your own"))
		}
	}
}

// checkRules says whether anything but an agent's word stands behind a completed plan in this workspace.
func checkRules(a *app.App) Finding {
	const subject = "rules"
	catalog, place := a.Engine.Checks, a.Engine.Place
	if place.Dir == "" {
		return found(subject, Skipped, "this folder is no workspace; run doctor in a project to check its rules")
	}
	rules, err := catalog.Rules(place)
	if err != nil {
		return found(subject, Failed, "%v", err)
	}
	host.ServeReviews(a, &run.Meter{}) // so that a reviewer is looked for as a server would
	var unusable error
	for _, name := range rules.Required() {
		unusable = cmp.Or(unusable, a.Engine.Checks.Usable(place, name))
	}
	project, unreadable := gate.ReadProject(place)
	switch hasFile := gate.HasProjectFile(place.Dir); {
	case hasFile && unreadable != nil:
		return found(subject, Warning, "%v", unreadable)
	case hasFile && !catalog.Trusts(project):
		return found(subject, Warning, "%s is not trusted as it stands; run `planstep trust`", gate.ProjectFile)
	case unusable != nil: // a host may have another PATH
		return found(subject, Warning, "%v", unusable)
	case len(rules.Required()) > 0:
		return found(subject, OK, "every plan here must pass %s", text.List(rules.Required()))
	case hasFile:
		return found(subject, Warning, "no check is required here; set required = true on one in %s, "+
			"and run `planstep trust`", gate.ProjectFile)
	}
	return found(subject, Warning, "this project has no required check, so run `planstep init`. %s", advice.WhyInit)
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
	findings := []Finding{found(subject, OK, "%s", source), checkStore(ctx, a), checkRules(a)}
	for _, store := range settings.StoresLeftOut() {
		findings = append(findings, found("second store", Warning,
			"%s has plans that this store lacks; copy them with `planstep migrate`, then move that file away", store))
	}
	return findings
}

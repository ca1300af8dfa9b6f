package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/planstep/planstep/internal/config"
	"github.com/planstep/planstep/internal/host/hostsetup"
	"github.com/planstep/planstep/internal/sys/version"
)

// exchangeLimit is long enough for a server to give up on a locked store and say so.
const exchangeLimit = 30 * time.Second

// checkHost checks planstep's entry in one of a host's files.
func checkHost(ctx context.Context, file hostsetup.File) Finding {
	name := file.Host.Name
	entry, err := file.Entry()
	switch {
	case err != nil:
		return found(name, Failed, "%v", err)
	case entry == nil:
		return found(name, Skipped, "no entry in %s", file.Path)
	case slices.ContainsFunc(entry.Args, config.HasPassword):
		return found(name, Warning, "%s: the entry holds a password; to move it, %s", file.Path, reinstall(file))
	case entry.Disabled:
		return found(name, Warning, "%s: the entry is switched off", file.Path)
	case entry.URL != "":
		return found(name, Warning, "%s: not tried, because the entry points at a server over HTTP", file.Path)
	case entry.Command == "":
		return found(name, Failed, "%s: the entry has no command; %s", file.Path, reinstall(file))
	case usesHostVariables(*entry):
		return found(name, Warning, "%s: not tried, because the entry has variables that only the host can fill in", file.Path)
	}

	dir := workingFolder(file, *entry)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return found(name, Failed, "%s: the entry's cwd, %s, is not a folder; change or remove it", file.Path, dir)
	}
	ctx, cancel := context.WithTimeout(ctx, exchangeLimit)
	defer cancel()
	server, err := exchange(ctx, *entry, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, exec.ErrNotFound):
		return found(name, Failed, "%s: %v; %s", file.Path, err, reinstall(file))
	case err != nil:
		return found(name, Failed, "%s: %v", file.Path, err)
	case file.HasDoubtfulSyntax():
		return found(name, Warning, "%s: the server starts, but %s may refuse the file's comments or trailing commas", file.Path, file.Host.Title)
	case server.version != version.Version:
		return found(name, Warning, "%s: starts planstep %s, and this is %s; to use this one, %s",
			file.Path, server.version, version.Version, reinstall(file))
	}
	return found(name, OK, "%s: the server starts, lists %d tools and reads its store", file.Path, server.tools)
}

// checkBackups finds the copies that an earlier release left beside a host's files, where git may pick them up.
func checkBackups(_ context.Context, file hostsetup.File) (_ Finding, present bool) {
	machine, _ := hostsetup.ThisMachine() // a project's file needs no home folder
	inProject, err := file.Host.ProjectFile(projectOf(file))
	if err != nil {
		return Finding{}, false
	}
	stray := inProject.StrayBackups(machine)
	return found(file.Host.Name+" backups", Warning,
		"%s may hold keys; `planstep install` or `uninstall` in %s moves it",
		strings.Join(stray, " and "), inProject.Project), stray != nil
}

func reinstall(file hostsetup.File) string {
	command := "planstep install " + file.Host.Name
	if file.Project != "" {
		command += " --project"
	}
	return "run `" + command + "`"
}

func usesHostVariables(entry hostsetup.Entry) bool {
	words := slices.Concat([]string{entry.Command, entry.Dir}, entry.Args)
	for _, value := range entry.Env {
		words = append(words, value)
	}
	return slices.ContainsFunc(words, hostsetup.HasHostVariable)
}

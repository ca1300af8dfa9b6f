package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/version"
)

const versionVariable = "github.com/planstep/planstep/internal/sys/version.Version"

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// Bundles are refused unless their version has this form.
var semanticVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)

type target struct{ os, arch string }

func parseTargets(list string) ([]target, error) {
	var targets []target
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if !slices.Contains(allTargets, name) {
			return nil, fmt.Errorf("unknown target %q: choose from %s", name, strings.Join(allTargets, ", "))
		}
		system, arch, _ := strings.Cut(name, "/")
		if t := (target{system, arch}); !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets, nil
}

func releaseVersion(given string) (string, error) {
	if given == "" {
		described, err := exec.Command("git", "describe", "--tags", "--dirty", "--match", "v[0-9]*").Output()
		if err != nil {
			return version.Version, nil
		}
		given = strings.TrimSpace(string(described))
	}
	bare := strings.TrimPrefix(given, "v")
	if !semanticVersion.MatchString(bare) {
		return "", fmt.Errorf("version %q is not of the form 1.2.3 or 1.2.3-rc.1", given)
	}
	return bare, nil
}

func (t target) binaryName() string {
	if t.os == "windows" {
		return "planstep.exe"
	}
	return "planstep"
}

func (t target) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	cmd.Stderr = os.Stderr
	return cmd
}

// contents builds the binary and gathers the texts that go with it.
func (t target) contents(version string) ([]file, error) {
	var contents []file
	for _, name := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("run this from the root of the repository: %w", err)
		}
		contents = append(contents, file{name: name, data: text})
	}
	binary, err := t.build(version)
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	return append(contents, notices, binary), err
}

func (t target) build(version string) (file, error) {
	dir, err := os.MkdirTemp("", "planstep-dist-")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)

	path := filepath.Join(dir, t.binaryName())
	linkFlags := fmt.Sprintf("-s -w -X %s=%s", versionVariable, version)
	if err := t.goCommand("build", "-trimpath", "-ldflags", linkFlags, "-o", path, ".").Run(); err != nil {
		return file{}, fmt.Errorf("go build for %s/%s: %w", t.os, t.arch, err)
	}
	binary, err := os.ReadFile(path)
	return file{name: t.binaryName(), data: binary, executable: true}, err
}

// notices gathers the licences of the linked modules, which ask to travel with the binary.
func (t target) notices() (file, error) {
	const eachModule = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`
	listed, err := t.goCommand("list", "-deps", "-f", eachModule, ".").Output()
	if err != nil {
		return file{}, fmt.Errorf("go list: %w", err)
	}
	notices := file{name: "THIRD_PARTY_LICENSES"}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(listed)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return file{}, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return file{}, err
			}
			notices.data = fmt.Appendf(notices.data, "==> %s: %s <==\n\n%s\n", module, entry.Name(), text)
		}
	}
	return notices, nil
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

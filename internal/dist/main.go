// Command dist builds planstep's release files: for each target an archive and an MCP bundle, and
// one list of their checksums. Run it from the root of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const checksumsName = "checksums.txt"

func main() {
	out := flag.String("out", "dist", "`folder` to write to")
	targets := flag.String("targets", strings.Join(allTargets, ","), "comma-separated `list` of systems to build for")
	version := flag.String("version", "", "semantic `version` to stamp in (default: from the latest git tag)")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*out, *targets, *version); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(out, targetList, version string) error {
	targets, err := parseTargets(targetList)
	if err != nil {
		return err
	}
	if version, err = releaseVersion(version); err != nil {
		return err
	}
	var release []file
	for _, target := range targets {
		fmt.Fprintf(os.Stderr, "building planstep %s for %s/%s\n", version, target.os, target.arch)
		contents, err := target.contents(version)
		if err != nil {
			return err
		}
		packed, err := pack(target, version, contents)
		if err != nil {
			return err
		}
		release = append(release, packed...)
	}
	return publish(out, release)
}

// pack makes the target's archive and its bundle.
func pack(t target, version string, contents []file) ([]file, error) {
	base := fmt.Sprintf("planstep_%s_%s_%s", version, t.os, t.arch)
	extension, compress := ".tar.gz", tarGzip
	if t.os == "windows" {
		extension, compress = ".zip", zipUp
	}
	archive, archiveErr := compress(contents)
	manifest, manifestErr := bundleManifest(t, version)
	bundle, bundleErr := zipUp(append([]file{manifest}, contents...))
	return []file{{name: base + extension, data: archive}, {name: base + ".mcpb", data: bundle}},
		errors.Join(archiveErr, manifestErr, bundleErr)
}

// publish replaces the release in the folder, so that the checksums cover all that is there.
func publish(out string, release []file) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	earlier, _ := os.ReadFile(filepath.Join(out, checksumsName))
	for line := range strings.Lines(string(earlier)) {
		if _, name, ok := strings.Cut(strings.TrimSpace(line), "  planstep_"); ok && name == filepath.Base(name) {
			_ = os.Remove(filepath.Join(out, "planstep_"+name))
		}
	}
	var checksums []byte
	for _, f := range release {
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(f.data), f.name)
	}
	for _, f := range append(slices.Clip(release), file{name: checksumsName, data: checksums}) {
		path := filepath.Join(out, f.name)
		if err := os.WriteFile(path, f.data, 0o644); err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}

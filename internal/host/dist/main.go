// Command dist makes the release files that GoReleaser cannot: a target's licence notices and its MCP
// bundle. GoReleaser runs it from the root of the repository after each build; see .goreleaser.yaml.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

type target struct{ os, arch string }

func main() {
	if len(os.Args) != 5 {
		fmt.Fprintln(os.Stderr, "usage: dist VERSION OS ARCH BINARY (`make dist` runs this)")
		os.Exit(2)
	}
	if err := run(os.Args[1], target{os.Args[2], os.Args[3]}, os.Args[4]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// run puts the notices in the binary's folder, and the bundle one folder up, among the archives.
func run(version string, t target, binary string) error {
	folder := filepath.Dir(binary)
	notices, err := t.notices()
	if err != nil {
		return err
	}
	noticesPath := filepath.Join(folder, "THIRD_PARTY_LICENSES")
	if err := os.WriteFile(noticesPath, notices, 0o644); err != nil {
		return err
	}
	packed, err := bundle(version, t, binary, "LICENSE", "README.md", noticesPath)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("planstep_%s_%s_%s.mcpb", version, t.os, t.arch)
	return os.WriteFile(filepath.Join(filepath.Dir(folder), name), packed, 0o644)
}

package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// buildCaches returns the folders outside a worktree in which build tools write. It makes those of the programs
// that are to run, since a sandbox can only be given a folder that exists.
func buildCaches(programs []string) (folders []string) {
	home, homeErr := os.UserHomeDir()
	cache, cacheErr := os.UserCacheDir()
	if homeErr != nil || cacheErr != nil {
		return nil
	}
	in := func(variable, usual string, below ...string) string {
		root := filepath.SplitList(cmp.Or(os.Getenv(variable), usual))[0]
		return filepath.Join(append([]string{root}, below...)...)
	}
	cargo := filepath.Join(home, ".cargo")
	for _, tool := range []struct{ program, folder string }{
		{"go", in("GOCACHE", filepath.Join(cache, "go-build"))},
		{"go", in("GOPATH", filepath.Join(home, "go"), "pkg")},
		{"go", os.Getenv("GOMODCACHE")},
		{"npm", in("npm_config_cache", filepath.Join(home, ".npm"))},
		{"pnpm", filepath.Join(cache, "pnpm")},
		{"pnpm", filepath.Join(home, ".local", "share", "pnpm", "store")},
		{"yarn", filepath.Join(cache, "yarn")},
		{"yarn", filepath.Join(home, ".yarn", "berry")},
		{"pip", filepath.Join(cache, "pip")},
		{"uv", in("UV_CACHE_DIR", filepath.Join(home, ".cache", "uv"))},
		{"cargo", in("CARGO_HOME", cargo, "registry")},
		{"cargo", in("CARGO_HOME", cargo, "git")},
		{"mvn", filepath.Join(home, ".m2", "repository")},
		{"gradle", filepath.Join(home, ".gradle", "caches")},
	} {
		if !filepath.IsAbs(tool.folder) {
			continue
		}
		if slices.Contains(programs, tool.program) {
			_ = os.MkdirAll(tool.folder, 0o755) // if it cannot be made, the build will say so
		}
		if _, err := os.Stat(tool.folder); err == nil {
			folders = append(folders, tool.folder)
		}
	}
	return folders
}

package repo

import (
	"context"
	"strings"
)

// Ignores reports whether git ignores a path, which is absolute or starts with "./". It ignores no tracked file.
func (g Git) Ignores(ctx context.Context, path string) (bool, error) {
	ignored, err := g.ignoredAmong(ctx, path)
	return len(ignored) > 0, err
}

func (g Git) ignoredAmong(ctx context.Context, paths ...string) ([]string, error) {
	g.Env = append([]string{"GIT_LITERAL_PATHSPECS=0"}, g.Env...) // check-ignore refuses that setting
	ignored, err := g.feed(ctx, strings.Join(paths, "\x00")+"\x00", "check-ignore", "-z", "--stdin")
	if exitedWith(err, 1) {
		return nil, nil
	}
	return splitFields(ignored, "\x00"), err
}

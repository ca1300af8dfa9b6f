package text

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a pattern at its first use, so that a server's start does not pay for it.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

package config

import (
	"net/url"
	"slices"
	"strings"

	"github.com/planstep/planstep/internal/sys/text"
)

// WithoutSecrets returns a setting's value fit to print: a URL loses its user, password and query.
func WithoutSecrets(value string) string {
	scheme, _, isURL := strings.Cut(value, "://")
	if !isURL {
		return value
	}
	parsed, err := url.Parse(value)
	if err != nil {
		return scheme + "://…"
	}
	return scheme + "://" + parsed.Host + parsed.Path
}

// password matches what precedes a password in a URL with that password, or else a password in its query.
var password = text.LazyRegexp(`(://[^:/@]*)(:.+@)|(password=[^&\s]+)`)

// HasPassword reports whether a setting's value holds a password.
func HasPassword(value string) bool {
	// In ${env:NAME} and the like, a host fills it in.
	return slices.ContainsFunc(password().FindAllString(value, -1), func(found string) bool {
		return !strings.HasSuffix(strings.TrimSuffix(found, "@"), "}")
	})
}

// HidePasswords removes from a message the password of any database address among
// the arguments: one typed in the wrong place is quoted as a plan's id or a file's name.
func HidePasswords(message string, arguments []string) string {
	for _, argument := range arguments {
		for _, found := range password().FindAllStringSubmatch(argument, -1) {
			if found[2] != "" {
				message = strings.ReplaceAll(message, found[2], ":…@")
			} else {
				message = strings.ReplaceAll(message, found[3], "password=…")
			}
		}
	}
	return message
}

package config

import (
	"net/url"
	"regexp"
	"strings"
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

// HidePasswords removes from a message the password of any database address among
// the arguments: one typed in the wrong place is quoted as a plan's id or a file's name.
func HidePasswords(message string, arguments []string) string {
	password := regexp.MustCompile(`://[^:/@]*(:.+@)|(password=[^&\s]+)`)
	for _, argument := range arguments {
		for _, found := range password.FindAllStringSubmatch(argument, -1) {
			if found[1] != "" {
				message = strings.ReplaceAll(message, found[1], ":…@")
			} else {
				message = strings.ReplaceAll(message, found[2], "password=…")
			}
		}
	}
	return message
}

package llm

import (
	"net/url"
	"strings"
	"unicode"
)

const (
	hiddenKey = "[redacted]"
	// Hiding a shorter key would shred the words around it.
	minHiddenKey = 4
)

// hide removes the key from text, also where it was escaped for JSON or a URL.
func hide(text, key string) string {
	for _, form := range []string{key, strings.ReplaceAll(key, "/", `\/`), url.QueryEscape(key)} {
		text = strings.ReplaceAll(text, form, hiddenKey)
	}
	return text
}

// looksSecret tells a real key from the stand-in that local servers are given,
// such as "ollama": that is an ordinary word, which results must keep.
func looksSecret(key string) bool {
	return len(key) >= 16 || len(key) >= 8 && (strings.HasPrefix(key, "sk-") || strings.ContainsFunc(key, unicode.IsDigit))
}

// Redact returns text without any of the team's keys.
func (t *Team) Redact(text string) string {
	for _, c := range t.clients {
		if key := c.settings.APIKey; looksSecret(key) {
			text = hide(text, key)
		}
	}
	return text
}

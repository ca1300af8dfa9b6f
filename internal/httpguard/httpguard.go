// Package httpguard keeps web pages away from a server on this machine.
package httpguard

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Wrap answers 403 to a request for a foreign Host, which is how DNS rebinding
// looks, or from a foreign Origin. Loopback names are allowed, and so are the
// hosts given, each with or without a port.
func Wrap(next http.Handler, allowedHosts ...string) http.Handler {
	allowed := func(host string) bool {
		return slices.ContainsFunc(allowedHosts, func(a string) bool {
			return strings.EqualFold(a, host) || strings.EqualFold(a, hostname(host))
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsLoopback(r.Host) && !allowed(r.Host) {
			http.Error(w, "forbidden: this server does not answer to that Host", http.StatusForbidden)
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && !sameOrigin(origin, r.Host) {
			http.Error(w, "forbidden: requests from another Origin are refused", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// sameOrigin takes another port of this machine for another origin, as browsers do.
func sameOrigin(origin, host string) bool {
	page, err := url.Parse(origin)
	if err != nil || page.Scheme != "http" && page.Scheme != "https" {
		return false
	}
	served := url.URL{Host: host}
	return strings.EqualFold(page.Host, host) || IsLoopback(page.Host) && IsLoopback(host) && page.Port() == served.Port()
}

// IsLoopback reports whether a host, with or without a port, can only be this machine.
func IsLoopback(host string) bool {
	name := hostname(host)
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}

func hostname(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		return name
	}
	return strings.Trim(host, "[]")
}

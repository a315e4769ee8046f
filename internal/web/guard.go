package web

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// policy lets the page load its own files and call its own server. Under trusted
// types with no policy, a browser refuses to make markup out of any string.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; worker-src 'none'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// shutOutOtherSites keeps the pages of other origins from calling, framing or reading this one.
func shutOutOtherSites(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin") // under no-referrer, some browsers post with the origin "null"
		header.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(r.Host):
			fail(w, failure{http.StatusForbidden, "tyba web answers only as 127.0.0.1, localhost or [::1]: reach it through an SSH tunnel"})
		case origin != "" && origin != "http://"+r.Host:
			fail(w, failure{http.StatusForbidden, "tyba web answers only its own page"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback turns away a site that points its own name at this machine. Any port will do, since a tunnel has its own.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "::1" || strings.EqualFold(name, "localhost")
}

func requireSecret(secret string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secret)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, failure{http.StatusUnauthorized, "this needs the secret in the link that `tyba web` printed"})
			return
		}
		next.ServeHTTP(w, r)
	})
}

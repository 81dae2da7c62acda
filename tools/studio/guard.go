package studio

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

var (
	errForeignOrigin = errors.New("the studio answers only its own page")
	errNotLocal      = errors.New("without a token, the studio answers only this machine, as localhost or a loopback address")
	errNoToken       = errors.New("the studio needs its token; open the address with ?token=... at its end")
	errWrongToken    = errors.New("that is not this studio's token; open the address that the studio gave when it last started")
	errStaleToken    = errors.New("the studio has been started again with another token; open its new address, with ?token=... at its end")
)

// guard keeps other sites and other machines from the routes.
func guard(token string, routes http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		switch {
		case fromAnotherSite(r):
			fail(w, http.StatusForbidden, errForeignOrigin)
		// Host counts too, since another site's name can be made to lead here.
		case token == "" && (!isLoopback(r.Host) || !isLoopback(r.RemoteAddr)):
			fail(w, http.StatusForbidden, errNotLocal)
		case token == "" || admit(w, r, token):
			routes.ServeHTTP(w, r)
		}
	})
}

func fromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		parsed, err := url.Parse(origin)
		return err != nil || parsed.Host == "" || !strings.EqualFold(parsed.Host, r.Host)
	}
	// An image or a script on another site sends no Origin. A link may lead to the page.
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && strings.HasPrefix(r.URL.Path, "/api/")
}

func isLoopback(address string) bool {
	if name, _, err := net.SplitHostPort(address); err == nil {
		address = name
	}
	ip, err := netip.ParseAddr(strings.Trim(address, "[]"))
	return err == nil && ip.IsLoopback() || strings.EqualFold(address, "localhost")
}

// admit tells whether a request has the token. If not, it has replied already. A
// token in the address is traded for a cookie, to keep it out of the browser's history.
func admit(w http.ResponseWriter, r *http.Request, token string) bool {
	want := digest(token)
	matches := func(got string) bool { return subtle.ConstantTimeCompare([]byte(got), []byte(want)) == 1 }
	name := "btlua-studio-" + digest(r.Host)[:8] // cookies are shared between ports
	if r.URL.Path == "/" && matches(digest(r.URL.Query().Get("token"))) {
		http.SetCookie(w, &http.Cookie{Name: name, Value: want, HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode})
		w.Header().Set("Location", "./") // http.Redirect would lose the prefix of the mount
		w.WriteHeader(http.StatusSeeOther)
		return false
	}
	cookies := r.CookiesNamed(name) // one for each studio that is mounted above this one, too
	bearer, hasBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	cause := errNoToken
	switch {
	case slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return matches(c.Value) }), hasBearer && matches(digest(bearer)):
		return true
	case hasBearer || r.URL.Path == "/" && r.URL.Query().Has("token"):
		cause = errWrongToken
	case len(cookies) > 0:
		cause = errStaleToken
	}
	if strings.Contains(r.Header.Get("Accept"), "text/html") { // a person reads it
		http.Error(w, cause.Error(), http.StatusUnauthorized)
	} else {
		fail(w, http.StatusUnauthorized, cause)
	}
	return false
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

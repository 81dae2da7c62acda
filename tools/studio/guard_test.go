package studio

import (
	"net/http"
	"strings"
	"testing"
)

func TestOnlyThisMachineAndThisPageAreServed(t *testing.T) {
	g := startWatchmen(t, 1, Options{})
	for _, c := range []struct {
		host, from, header, value string
		want                      int
	}{
		{host: "127.0.0.1:7070", want: 200},
		{host: "[::1]:7070", from: "[::1]:5", want: 200},
		{host: "LOCALHOST", want: 200},
		{header: "Origin", value: "http://localhost:7070", want: 200},
		{header: "Sec-Fetch-Site", value: "same-origin", want: 200},
		{host: "other.example:7070", want: 403},
		{host: "localhost.other.example", want: 403},
		{host: "other.example", header: "Origin", value: "http://other.example", want: 403},
		{from: "192.0.2.1:5", want: 403},
		{header: "Origin", value: "http://localhost:8080", want: 403},
		{header: "Origin", value: "null", want: 403},
		{header: "Sec-Fetch-Site", value: "cross-site", want: 403},
	} {
		r := localRequest("api/project", "")
		if c.host != "" {
			r.Host = c.host
		}
		if c.from != "" {
			r.RemoteAddr = c.from
		}
		if c.header != "" {
			r.Header.Set(c.header, c.value)
		}
		if reply := g.serve(r); reply.Code != c.want {
			t.Errorf("%+v gave %d", c, reply.Code)
		}
	}
	page := g.serve(localRequest("", ""))
	if policy := page.Header().Get("Content-Security-Policy"); page.Code != 200 || !strings.Contains(policy, "default-src 'none'") {
		t.Errorf("the page has the status %d and the policy %q", page.Code, policy)
	}
}

func TestATokenAdmitsOtherMachines(t *testing.T) {
	g := startWatchmen(t, 1, Options{Token: "sesame"})
	g.handler = http.StripPrefix("/debug", g.studio)
	remote := func(route string) *http.Request {
		r := localRequest("debug/"+route, "")
		r.Host, r.RemoteAddr = "game.example", "192.0.2.1:5"
		return r
	}
	want := func(r *http.Request, status int) {
		t.Helper()
		if reply := g.serve(r); reply.Code != status {
			t.Errorf("%s with %v gave %d, want %d", r.URL, r.Header, reply.Code, status)
		}
	}
	want(remote(""), 401)
	want(remote("?token=barley"), 401)
	want(localRequest("debug/api/project", ""), 401)

	entry := g.serve(remote("?token=sesame"))
	cookie := checked(http.ParseSetCookie(entry.Header().Get("Set-Cookie")))
	if entry.Header().Get("Location") != "./" || !cookie.HttpOnly {
		t.Errorf("the token was answered with %v", entry.Header())
	}
	r := remote("api/project")
	r.AddCookie(cookie)
	want(r, 200)
	r.Header.Set("Origin", "http://other.example")
	want(r, 403)

	r = remote("api/project")
	r.AddCookie(&http.Cookie{Name: cookie.Name, Value: "barley"})
	r.Header.Set("Authorization", "Bearer barley")
	want(r, 401)
	r.Header.Set("Authorization", "Bearer sesame")
	want(r, 200)
}

func TestBadRequestsAreRefusedInWords(t *testing.T) {
	g := startWatchmen(t, 1, Options{NoEditing: true})
	g.refuses("nothing", "", 404, "no route")
	g.refuses("control", "", 404, "no route GET")
	g.refuses("state?agent=x", "", 400, "agent takes a whole number")
	g.refuses("agents?offset=-1", "", 400, "offset takes")
	g.refuses("tree?tree=watchmen", "", 404, "did you mean")
	g.refuses("timeline?agent=9", "", 404, "no agent 9")
	g.refuses("why?agent=1&node=nowhere", "", 400, "nowhere")
	g.refuses("source?file=../town/trees/watchman.toml&line=1", "", 404, "no loaded mod")
	g.refuses("control", `{"speed": 0}`, 400, "speed is from")
	g.refuses("control", `{"step": 10001}`, 400, "step is from")
	g.refuses("control", `{"step":`, 400, "cannot read")
	g.refuses("control", strings.Repeat(" ", maxBody)+"{}", 413, "longer than")
	g.refuses("set", `{"agent": 9, "key": "alarm"}`, 404, "no agent 9")
	g.refuses("set", `{"agent": 1, "key": "alarms"}`, 400, "did you mean")
	g.refuses("set", `{"agent": 1, "key": "count", "text": "many"}`, 400, "takes an int")
	g.refuses("set", `{"agent": 1, "key": "count", "text": "1.5"}`, 400, "takes an int")
	g.refuses("breakpoints", `[{"agent": 1}]`, 400, "either a place or a key")
	g.refuses("breakpoints", `[{"agent": 1, "place": {"tree": "watchman", "node": "x"}}]`, 404, "no node")
	g.refuses("breakpoints", "["+strings.Repeat("{},", maxBreakpoints)+"{}]", 400, "at most 64")
	g.refuses("draft?tree="+watchmanID, "", 403, "does not edit")

	form := localRequest("api/control", `{"paused": true}`)
	form.Header.Set("Content-Type", "text/plain")
	if reply := g.serve(form); reply.Code != 415 || g.state("").Clock.Paused {
		t.Errorf("a form's body gave %d", reply.Code)
	}
}

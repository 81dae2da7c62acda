package studio

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func fetchPageFile(path string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	pageHandler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply
}

func TestPageServesAllThatItNames(t *testing.T) {
	mention := regexp.MustCompile(`(?m)(?:(?:href|src)="|^import .* from "\./)([^"]+)"`)
	files, err := fs.ReadDir(pageFiles, "page")
	if err != nil {
		t.Fatal(err)
	}
	mentions := 0
	for _, file := range files {
		for _, match := range mention.FindAllStringSubmatch(fetchPageFile("/"+file.Name()).Body.String(), -1) {
			mentions++
			reply := fetchPageFile("/" + match[1])
			if reply.Code != http.StatusOK || reply.Header().Get("Content-Type") == "" {
				t.Errorf("%s names %s, which gets status %d and type %q", file.Name(), match[1], reply.Code, reply.Header().Get("Content-Type"))
			}
		}
	}
	if mentions < len(files) {
		t.Errorf("found only %d mentions in %d files", mentions, len(files))
	}
}

func TestPageServesNothingElse(t *testing.T) {
	if body := fetchPageFile("/").Body.String(); !strings.Contains(body, "<title>btlua studio") {
		t.Errorf("the front page is %.80q", body)
	}
	for _, path := range []string{"/missing.js", "/protocol.d.ts", "/../page.go", "/page/"} {
		if status := fetchPageFile(path).Code; status != http.StatusNotFound {
			t.Errorf("%s gets status %d", path, status)
		}
	}
}

package studio

import (
	"embed"
	"net/http"
	"path"
)

//go:embed page/*.html page/*.css page/*.js page/*.svg
var pageFiles embed.FS

// pageTypes is fixed because the system's table may call a module text/plain,
// and a browser then refuses to run it.
var pageTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// pageHandler serves the embedded page, which is one flat folder.
func pageHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Clean("/" + r.URL.Path)
		if name == "/" {
			name = "/index.html"
		}
		content, err := pageFiles.ReadFile("page" + name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", pageTypes[path.Ext(name)])
		w.Header().Set("Cache-Control", "no-cache")
		_, _ = w.Write(content) // a browser that has left needs no answer
	})
}

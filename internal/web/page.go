package web

import (
	"cmp"
	"embed"
	"net/http"
	"path"

	"tyba/internal/describe"
	"tyba/internal/lang"
)

//go:embed page
var page embed.FS

// phrases is what the page needs to say its own words.
type phrases struct {
	Language lang.Language     `json:"language"`
	Catalog  map[string]string `json:"catalog,omitempty"`
	Starts   []describe.Start  `json:"starts"`
}

// addPage routes the page's files, which are the same for everybody and need no secret.
func addPage(mux *http.ServeMux, language lang.Language) {
	// Not the system's table, which on Windows may call a script plain text.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	files, _ := page.ReadDir("page")
	for _, file := range files {
		name := "page/" + file.Name()
		route := "GET /" + name
		if file.Name() == "index.html" {
			route = "GET /{$}"
		}
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", types[path.Ext(name)]+"; charset=utf-8")
			http.ServeFileFS(w, r, page, name)
		})
	}
	mux.HandleFunc("GET /page/phrases.json", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, phrases{cmp.Or(language, lang.EN), language.Catalog(), describe.Starts(language)})
	})
}

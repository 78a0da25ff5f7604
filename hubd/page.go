package main

import (
	"cmp"
	_ "embed"
	"html/template"
	"net/http"

	"hotpotato/hubd/hub"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

// landingPage is served at / and tells a browser user how to join. page.html
// refers to its exported fields.
type landingPage struct {
	Name, Address   string
	Practice, Tower bool
	Players         int

	stats func() hub.Stats
}

func (p landingPage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme := "http://"
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	p.Address, p.Players = cmp.Or(p.Address, scheme+r.Host), p.stats().Players
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_ = pageTemplate.Execute(w, p) // the client may have disconnected
}

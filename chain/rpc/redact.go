package rpc

import (
	"net/url"
	"regexp"
	"strings"
)

// Redacted replaces each part of a URL that may be an access key.
const Redacted = "REDACTED"

// minSecretLength is the length below which a part of a URL is not searched for in a service's
// error messages, where it would match ordinary words.
const minSecretLength = 6

// urlParts splits any text into scheme, user information, host, path, and query with fragment.
// Unlike url.Parse it also accepts malformed URLs, which error messages quote.
var urlParts = regexp.MustCompile(`(?s)^([a-zA-Z]+:/+)?([^/?#]*@)?([^/?#]*)([^?#]*)(.*)$`)

// RedactURL returns rawURL with [Redacted] in place of its user information, its query values, and
// every path segment but "rpc".
func RedactURL(rawURL string) string {
	return replaceSecrets(rawURL, func(string) string { return Redacted })
}

// replaceSecrets applies replace to each non-empty part of rawURL that may be an access key.
func replaceSecrets(rawURL string, replace func(secret string) string) string {
	parts := urlParts.FindStringSubmatch(rawURL)
	scheme, user, host, path, query := parts[1], parts[2], parts[3], parts[4], parts[5]
	if user != "" {
		user = replace(strings.TrimSuffix(user, "@")) + "@"
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment != "" && segment != "rpc" {
			segments[i] = replace(segment)
		}
	}
	if query != "" {
		parameters := strings.Split(query[1:], "&")
		for i, parameter := range parameters {
			// A parameter with no value, or with only base64 padding, is itself the key.
			if name, value, _ := strings.Cut(parameter, "="); strings.Trim(value, "=") != "" {
				parameters[i] = name + "=" + replace(value)
			} else if parameter != "" {
				parameters[i] = replace(parameter)
			}
		}
		query = query[:1] + strings.Join(parameters, "&")
	}
	return scheme + user + host + strings.Join(segments, "/") + query
}

// newRedactor returns a replacer that removes the access keys of rawURL from a service's messages.
func newRedactor(rawURL string) *strings.Replacer {
	var pairs []string
	replaceSecrets(rawURL, func(secret string) string {
		decoded, _ := url.QueryUnescape(secret) // empty if malformed
		_, password, _ := strings.Cut(decoded, ":")
		for _, form := range []string{secret, decoded, password} {
			if len(form) >= minSecretLength {
				pairs = append(pairs, form, Redacted)
			}
		}
		return secret
	})
	return strings.NewReplacer(pairs...)
}

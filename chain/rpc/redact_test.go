package rpc

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRedactURL(t *testing.T) {
	for rawURL, expected := range map[string]string{
		"local":                             "local",
		"http://localhost:5801/rpc/":        "http://localhost:5801/rpc/",
		"https://a.example/rpc?key=K&v=2":   "https://a.example/rpc?key=REDACTED&v=REDACTED",
		"a.example/K/rpc#K":                 "a.example/REDACTED/rpc#REDACTED",
		"https://ann:K@K@a.example?Sw==":    "https://REDACTED@a.example?REDACTED",
		"htps:/a.example/%zz?key=K":         "htps:/a.example/REDACTED?key=REDACTED",
		"https://a.example/rpc?key=K=K#K=K": "https://a.example/rpc?key=REDACTED",
	} {
		require.Equal(t, expected, RedactURL(rawURL))
	}
}

func FuzzRedactURL(f *testing.F) {
	f.Add("https://a.example/rpc", "secret")
	f.Fuzz(func(t *testing.T, prefix, key string) {
		newRedactor(prefix)
		redacted := RedactURL(prefix)
		require.Equal(t, redacted, RedactURL(redacted))
		require.Equal(t, "https://a.example?key="+Redacted, RedactURL("https://a.example?key=0"+url.QueryEscape(key)))
	})
}

func FuzzParseRetryAfter(f *testing.F) {
	f.Add("4294967295")
	f.Add("Fri, 31 Dec 9999 23:59:59 GMT")
	f.Fuzz(func(t *testing.T, header string) {
		delay := parseRetryAfter(header, time.Unix(1_800_000_000, 0))
		require.True(t, delay >= 0 && delay <= maxRetryAfter, delay)
	})
}

package hubclient

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"hotpotato/internal/hubwire"
)

// Address is a hub's canonical host and scheme. Different spellings of one hub
// give equal Addresses.
type Address struct {
	host   string // with its port, unless that is the default
	secure bool
}

var hostNamePattern = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// ParseAddress parses a hub address entered by a user. Text with no scheme
// means TLS, except for a loopback host.
func ParseAddress(text string) (Address, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "" {
		return Address{}, errors.New("the hub address is empty")
	}
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return Address{}, fmt.Errorf("the hub address is not valid: %w", errors.Unwrap(err))
	}
	if u.User != nil {
		return Address{}, errors.New("a hub address takes no user name or password")
	}
	switch strings.TrimRight(u.Path, "/") {
	case "", hubwire.LobbyPath, hubwire.GamePath, hubwire.RPCPath:
	default:
		return Address{}, fmt.Errorf("a hub address takes no path: leave out %q", u.Path)
	}
	host, local, err := canonicalHost(u.Hostname())
	if err != nil {
		return Address{}, err
	}
	var secure bool
	switch u.Scheme {
	case "":
		secure = !local
	case "https", "wss":
		secure = true
	case "http", "ws":
	default:
		return Address{}, fmt.Errorf("a hub address starts with https:// or http://, not %s://", u.Scheme)
	}
	return withPort(host, u.Port(), secure)
}

func canonicalHost(host string) (_ string, local bool, _ error) {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Zone() == "" {
		return ip.String(), ip.IsLoopback() || ip.IsUnspecified(), nil
	}
	host = strings.TrimSuffix(host, ".")
	if !hostNamePattern.MatchString(host) {
		return "", false, fmt.Errorf("the hub address needs a host such as hub.example, not %q", host)
	}
	return host, host == "localhost", nil
}

func withPort(host, port string, secure bool) (Address, error) {
	defaultPort := "80"
	if secure {
		defaultPort = "443"
	}
	if port == "" {
		port = defaultPort
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return Address{}, fmt.Errorf("the hub's port must be from 1 to 65535, not %s", port)
	}
	host = net.JoinHostPort(host, strconv.FormatUint(number, 10))
	return Address{strings.TrimSuffix(host, ":"+defaultPort), secure}, nil
}

// Origin is the canonical form, such as https://hub.example.
func (a Address) Origin() string { return a.url("http", "") }

// String returns the Origin.
func (a Address) String() string { return a.Origin() }

// LobbyURL is the lobby socket.
func (a Address) LobbyURL() string { return a.url("ws", hubwire.LobbyPath) }

// GameURL is the game socket.
func (a Address) GameURL() string { return a.url("ws", hubwire.GamePath) }

// RPCURL is where the hub serves its practice chain, if it has one.
func (a Address) RPCURL() string { return a.url("http", hubwire.RPCPath) }

func (a Address) url(scheme, path string) string {
	if a.secure {
		scheme += "s"
	}
	return scheme + "://" + a.host + path
}

// Package hubwire defines the messages between a hub and its clients: JSON on
// the lobby socket, and bencodex and relay frames on the game socket.
package hubwire

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Where a hub serves its two sockets and, if it has one, its practice chain.
const (
	LobbyPath = "/ws/hub"
	GamePath  = "/ws/game"
	RPCPath   = "/rpc"
)

// Size limits, which both sides enforce.
const (
	MaxPayloadBytes = 10 << 20 // bytes relayed in one frame
	MaxControlBytes = 64 << 10 // bytes in a request or in a game-socket message
	MaxGameFrame    = MaxPayloadBytes + MaxControlBytes
	MaxAliasLength  = 32     // characters
	MaxIDLength     = 128    // bytes
	MaxPlayers      = 50_000 // in a lobby
)

// KeepaliveInterval is how often each side proves that a socket is alive.
const KeepaliveInterval = 15 * time.Second

// WebSocket close codes particular to hubs.
const (
	CloseReplaced    = 4001
	CloseIdleTimeout = 4002
	CloseRateLimited = 4008
)

// Type names a message.
type Type string

// Messages on both sockets.
const (
	Keepalive Type = "keepalive"
	Error     Type = "error"
)

// ValidID reports whether s can name a player or a challenge: it is short,
// visible ASCII.
func ValidID(s string) bool {
	return s != "" && len(s) <= MaxIDLength &&
		!strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}

// CleanAlias sanitizes s for display: one trimmed line of at most
// MaxAliasLength characters, with no control or bidirectional marks.
func CleanAlias(s string) string { return CleanText(s, MaxAliasLength) }

// CleanLabel is CleanAlias for the name of a protocol or network, which may
// hold a hash in hexadecimal.
func CleanLabel(s string) string { return CleanText(s, 80) }

// CleanText is CleanAlias with a limit of maxLength characters.
func CleanText(s string, maxLength int) string {
	kept := make([]rune, 0, MaxAliasLength)
	for _, r := range s {
		if len(kept) == maxLength {
			break
		}
		switch {
		case unicode.IsSpace(r):
			if len(kept) > 0 && kept[len(kept)-1] != ' ' {
				kept = append(kept, ' ')
			}
		case strings.ContainsRune(joiners, r), unicode.IsGraphic(r) && r != utf8.RuneError:
			kept = append(kept, r)
		}
	}
	return strings.Trim(string(kept), " "+joiners)
}

// joiners are invisible, but some scripts and emoji need them inside a word.
const joiners = "\u200c\u200d"

package hub

import (
	"cmp"
	"log/slog"
	"math"
	"time"

	"hotpotato/internal/hubwire"
)

// Config holds a hub's settings. A zero field takes its value from Defaults.
// The tags give hubd its flags and environment variables.
type Config struct {
	MaxConnections      uint64 `default:"${MaxConnections}" env:"HUB_MAX_TOTAL_CONNECTIONS" name:"max-total-connections" help:"Sockets in all; a player uses two."`
	MaxConnectionsPerIP uint64 `default:"${MaxConnectionsPerIP}" env:"HUB_MAX_CONNECTIONS_PER_IP" name:"max-connections-per-ip" help:"Sockets from one address."`
	RateWindowMS        uint32 `default:"${RateWindowMS}" env:"HUB_RATE_WINDOW_MS" name:"rate-window-ms" help:"The window of the four rates below."`
	LobbyMessages       uint64 `default:"${LobbyMessages}" env:"HUB_MAX_MESSAGES_PER_WINDOW" name:"max-messages-per-window" help:"Lobby messages from a player."`
	LobbyBytes          uint64 `default:"${LobbyBytes}" env:"HUB_MAX_BYTES_PER_WINDOW" name:"max-bytes-per-window" help:"Lobby bytes from a player."`
	GameMessages        uint64 `default:"${GameMessages}" env:"GAME_MAX_MESSAGES_PER_WINDOW" name:"game-max-messages-per-window" help:"Game messages from a player."`
	GameBytes           uint64 `default:"${GameBytes}" env:"GAME_MAX_BYTES_PER_WINDOW" name:"game-max-bytes-per-window" help:"Game bytes from a player."`
	MaxBufferedBytes    uint64 `default:"${MaxBufferedBytes}" env:"HUB_MAX_BUFFERED_BYTES" help:"Memory for queues and half-read frames, over all sockets."`
	TrustProxy          bool   `env:"HUB_TRUST_PROXY" help:"Take a client's address from the last entry of X-Forwarded-For."`

	// Log receives connection events, and never a token.
	Log *slog.Logger `kong:"-"`

	keepaliveInterval time.Duration // shortened by tests
}

// Defaults returns limits that suit a public address and do not throttle a bot
// at full speed.
func Defaults() Config { return Config{}.WithDefaults() }

// Unlimited suits a hub that serves only its own process.
func Unlimited() Config {
	const unlimited = math.MaxUint64
	return Config{
		MaxConnections: unlimited, MaxConnectionsPerIP: unlimited,
		LobbyMessages: unlimited, LobbyBytes: unlimited, GameMessages: unlimited, GameBytes: unlimited,
	}
}

// WithDefaults fills the zero fields.
func (c Config) WithDefaults() Config {
	c.MaxConnections = cmp.Or(c.MaxConnections, 20_000)
	c.MaxConnectionsPerIP = cmp.Or(c.MaxConnectionsPerIP, 64)
	c.RateWindowMS = cmp.Or(c.RateWindowMS, 10_000)
	c.LobbyMessages = cmp.Or(c.LobbyMessages, 1000)
	c.LobbyBytes = cmp.Or(c.LobbyBytes, 1_000_000)
	c.GameMessages = cmp.Or(c.GameMessages, 200_000)
	c.GameBytes = cmp.Or(c.GameBytes, 64<<20)
	c.MaxBufferedBytes = cmp.Or(c.MaxBufferedBytes, 96<<20)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.keepaliveInterval = cmp.Or(c.keepaliveInterval, hubwire.KeepaliveInterval)
	return c
}

func (c Config) rateWindow() time.Duration { return time.Duration(c.RateWindowMS) * time.Millisecond }

func clampToInt(n uint64) int { return int(min(n, math.MaxInt)) }

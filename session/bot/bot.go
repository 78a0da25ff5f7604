// Package bot plays through the same interface as the window, and sees only what a player would.
//
// A bot stores only the ids of the sessions that it has yet to report. Each action follows from the
// objects that the player shows now, so a bot that is run again on the same profile carries on. It
// serves as many sessions as the player allows, and for each update visits only those that changed.
package bot

import (
	"context"
	"time"

	"hotpotato/games"
	"hotpotato/session/api"
)

// A Bot waits in the lobby and plays whoever asks, unless it has an Order. Its callbacks are never
// called concurrently.
type Bot struct {
	// Catalog has the games that it can play: by default, [catalog.Standard].
	Catalog  games.Catalog
	Strategy games.Strategy
	// Seed decides its play. An opponent who knows it can predict the bot.
	Seed [32]byte
	// Order, if set, is the one session to play.
	Order *Order
	// Policy limits the sessions and hands that it accepts. With an Order, only its MaxTimeout applies.
	Policy Policy
	// Once stops a waiting bot after one session.
	Once bool
	// KeepDealing makes a waiting bot ask for each next hand, which saves an update. Without it
	// the opponent sets the pace.
	KeepDealing bool
	// PeerTimeout is the peer timeout: how long each session waits for a silent peer before it goes on
	// chain. Zero never expires. It does not apply to a session with possible data loss.
	PeerTimeout time.Duration

	// Report, if set, gets each session's result once its funds have returned.
	Report func(Result) error
	// Watch, if set, gets the dashboard of each session that has changed, before the bot acts on it.
	Watch func(api.Dashboard)
	// Log, if set, gets progress and errors, a line at a time.
	Log func(string)
}

// A Result is the outcome of one session. Its JSON is the result line.
type Result struct {
	api.Receipt
	Session string `json:"session"`
	// Peer is zero for a session that failed before play, and was erased before it could be reported.
	Peer api.Person `json:"peer,omitzero"`
}

// Run plays until the order or the one session is done and nothing is left to guard, or until ctx
// ends. The player must already have been given its hub and its wallet.
func (b Bot) Run(ctx context.Context, player api.Player) error {
	if b.Order != nil {
		b.Policy = b.Policy.forOrder(*b.Order)
	}
	return newRunner(b, player).run(ctx)
}

// Leave ends every session of a player whose front end has gone. It finishes each hand in play and
// cashes out, or goes on chain when the peer timeout expires, and returns when nothing is left to guard.
func (b Bot) Leave(ctx context.Context, player api.Player) error {
	b.Order, b.KeepDealing = nil, false
	r := newRunner(b, player)
	r.isLeaving = true
	return r.run(ctx)
}

package bot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hotpotato/engine"
	"hotpotato/session/api"
)

const (
	// maxFailureCount is more than one because a challenge that is lost in a restart looks declined.
	maxFailureCount = 3
	// maxLobbyLag is how long after a failure a change in the lobby can still explain it.
	maxLobbyLag = 3 * time.Second

	// The delay before a retry. At the maximum, 500 challengers of one player send about 50 challenges a second.
	initialRetryDelay    = 500 * time.Millisecond
	maxRetryDelay        = 10 * time.Second
	retryDelayMultiplier = 3
)

// A challenger sends the challenge of an Order until it is accepted or declined.
//
// When a player accepts one challenge, the hub ends their others exactly as if they had been declined.
// The challenger therefore retries for as long as its failures coincide with contention in the lobby.
// Its random delay runs only while the opponent is free, so those who wait do not all retry at once.
type challenger struct {
	client
	order      Order
	maxTimeout uint32
	opponents  map[string]api.LobbyPlayer // the lobby players that order names, by id

	attempt attempt // the latest
	// declineCount counts the failures known to be declines. unexplainedCount counts the others that
	// came in a row with no sign of contention.
	declineCount, unexplainedCount int

	backoff backoff.ExponentialBackOff
	// retryAt is when the delay ends. While the delay is paused it is zero, and remainingDelay is set.
	retryAt        time.Time
	remainingDelay time.Duration
}

// An attempt is one challenge. failedAt is zero unless it has ended in a way that contention could explain.
type attempt struct {
	failedAt      time.Time
	cause         string
	sawContention bool
}

func newChallenger(c client, order Order, maxTimeout uint32) *challenger {
	return &challenger{
		client: c, order: order, maxTimeout: maxTimeout, opponents: map[string]api.LobbyPlayer{},
		backoff: backoff.ExponentialBackOff{
			InitialInterval: initialRetryDelay, MaxInterval: maxRetryDelay,
			Multiplier: retryDelayMultiplier, RandomizationFactor: backoff.DefaultRandomizationFactor,
		},
	}
}

// observeLobby tracks the opponent, and notes contention: it has left or is busy, or another player has begun to play it.
func (c *challenger) observeLobby(update api.Update) {
	for _, patch := range update.Patches {
		if patch.Kind != api.KindPlayer {
			continue
		}
		_, wasOpponent := c.opponents[patch.ID]
		delete(c.opponents, patch.ID)
		player, isPresent := patch.Object.(api.LobbyPlayer)
		isContended := wasOpponent
		if isPresent && c.order.isOpponent(player.Person) {
			c.opponents[patch.ID], isContended = player, player.UnavailableReason != ""
		}
		for _, opponent := range c.opponents {
			isContended = isContended || player.Opponent == opponent.Alias
		}
		if isContended && (c.attempt.failedAt.IsZero() || time.Since(c.attempt.failedAt) < maxLobbyLag) {
			c.attempt.sawContention = true
		}
	}
}

// handleFailure schedules a retry, or returns an error with cause if the opponent has declined too often.
// A failure that is not isDecline is judged by checkLastFailure, once the lobby has had time to explain it.
func (c *challenger) handleFailure(cause string, isDecline bool) error {
	c.retryAt, c.remainingDelay = time.Time{}, c.backoff.NextBackOff()
	if !isDecline {
		c.attempt.failedAt, c.attempt.cause = time.Now(), cause
		return nil
	}
	c.declineCount++
	return c.checkFailureCount(cause)
}

// checkLastFailure counts the last attempt as declined if it failed with no sign of contention.
func (c *challenger) checkLastFailure() error {
	last := c.attempt
	c.attempt = attempt{}
	switch {
	case last.failedAt.IsZero():
	case last.sawContention:
		c.unexplainedCount = 0
	default:
		c.unexplainedCount++
	}
	return c.checkFailureCount(last.cause)
}

func (c *challenger) checkFailureCount(cause string) error {
	if c.declineCount+c.unexplainedCount >= maxFailureCount {
		return fmt.Errorf("the challenge to %q came to nothing: %s", c.order.Alias, cause)
	}
	return nil
}

func (c *challenger) pauseBackoff() {
	if !c.retryAt.IsZero() {
		c.retryAt, c.remainingDelay = time.Time{}, max(0, time.Until(c.retryAt))
	}
}

// step sends the challenge if the opponent is free and the delay has passed. The player must be able to send one.
func (c *challenger) step(ctx context.Context, quote api.FeeQuote) error {
	if err := c.order.checkEnforceable(quote); err != nil {
		return fmt.Errorf("cannot challenge %q: %w", c.order.Alias, err)
	}
	switch ids := slices.Sorted(maps.Keys(c.opponents)); {
	case len(ids) == 0:
		c.log(fmt.Sprintf("Waiting for %q to join the lobby.", c.order.Alias))
	case len(ids) > 1:
		return fmt.Errorf("%d players are called %q: challenge one by id, such as %q or %q", len(ids), c.order.Alias, ids[0], ids[1])
	case c.opponents[ids[0]].UnavailableReason != "":
		c.log(fmt.Sprintf("Waiting for %q: %s", c.order.Alias, c.opponents[ids[0]].UnavailableReason))
	default:
		if c.retryAt.IsZero() {
			c.retryAt = time.Now().Add(c.remainingDelay)
		}
		if time.Now().Before(c.retryAt) {
			return nil
		}
		c.pauseBackoff()
		if err := c.checkLastFailure(); err != nil {
			return err
		}
		return c.sendChallenge(ctx, ids[0])
	}
	c.pauseBackoff()
	return nil
}

func (c *challenger) sendChallenge(ctx context.Context, playerID string) error {
	c.log(fmt.Sprintf("Challenging %q.", c.order.Alias))
	terms := api.SessionTerms{MyBuyIn: c.order.BuyIn}
	if c.maxTimeout < engine.DefaultChannelTimeout { // the default of a challenge's unroll timeout too
		terms.UnrollTimeout = c.maxTimeout
	}
	refusal, err := c.tryAction(ctx, api.SendChallenge{Player: playerID, Terms: terms})
	// Only a refusal of the terms is permanent. Any other means that the lobby or the connection has changed.
	if refusal != nil && refusal.Field != "" && refusal.Field != "player" {
		return fmt.Errorf("cannot challenge %q: %w", c.order.Alias, refusal)
	}
	return err
}

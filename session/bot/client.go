package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"hotpotato/internal/crash"
	"hotpotato/session/api"
)

// A client reads a player's objects and sends it actions. Each part of a bot has its own copy, so
// that each suppresses only its own repeated log lines.
type client struct {
	player api.Player
	// cache is updated only between steps, so the tables of one step may read it concurrently.
	cache        *api.Cache
	writeLog     func(string) // nil if there is no log
	previousLine string
}

// newClient subscribes to kinds. The caller closes its cache.
func newClient(player api.Player, log func(string), kinds ...api.Kind) client {
	c := client{player: player, cache: api.Watch(player, kinds...)}
	if log != nil {
		var mu sync.Mutex
		c.writeLog = func(line string) {
			mu.Lock()
			defer mu.Unlock()
			log(line)
		}
	}
	return c
}

// tryAction sends an action that the peer or the chain may have made stale. It returns any other
// refusal, and an error only if the player has stopped or ctx has ended.
func (c *client) tryAction(ctx context.Context, action api.Action) (*api.ActionError, error) {
	err := c.player.Do(ctx, action)
	refusal, isRefusal := errors.AsType[*api.ActionError](err)
	if !isRefusal {
		return nil, err
	}
	if refusal.Stale {
		return nil, nil
	}
	c.log(refusal.Cause)
	return refusal, nil
}

// sendAction is tryAction for a caller that ignores refusals.
func (c *client) sendAction(ctx context.Context, action api.Action) error {
	_, err := c.tryAction(ctx, action)
	return err
}

// answerChoice declines where accepting is refused, so that the peer always gets an answer.
func (c *client) answerChoice(ctx context.Context, choiceID string, accept bool) error {
	if accept {
		if refusal, err := c.tryAction(ctx, api.Answer{Choice: choiceID, Option: api.Yes}); refusal == nil {
			return err
		}
	}
	return c.sendAction(ctx, api.Answer{Choice: choiceID, Option: api.No})
}

// checkFrozen reports whether the profile cannot be written, and logs the cause.
func (c *client) checkFrozen() bool {
	safety, _ := api.Get[api.Safety](c.cache)
	if safety.StorageError != "" {
		c.log("Making no new move, and only answering cheats, until this clears: " + safety.StorageError)
	}
	return safety.StorageError != ""
}

// log writes line, unless it repeats the previous one.
func (c *client) log(line string) {
	if c.writeLog != nil && line != c.previousLine {
		c.previousLine = line
		c.writeLog(line)
	}
}

// logDecline logs that subject from peer is declined, unless cause is nil.
func (c *client) logDecline(subject string, peer api.Person, cause error) {
	if cause != nil {
		c.log(fmt.Sprintf("Declining %s from %q: %v.", subject, peer.Alias, cause))
	}
}

// runConcurrently calls visit for all items at once, and returns the first error. An action returns
// only after its commit, so this is what lets the actions of many sessions share one.
func runConcurrently[T any](items []T, visit func(T) error) error {
	if len(items) == 1 {
		return visit(items[0])
	}
	var group crash.Group
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = visit(item) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

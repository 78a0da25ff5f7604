package practice

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"hotpotato/engine"
	"hotpotato/session/api"
)

const (
	// fastBlockTime lets the bots answer, and the player watch the countdown.
	fastBlockTime = 100 * time.Millisecond
	// openingStallTimeout is how long an opening may stay in one phase before it counts as stalled.
	openingStallTimeout = 3 * time.Second
)

// A chainDemand is what a set of sessions needs of the chain.
type chainDemand struct {
	// needsBlocks says that some session waits for a height.
	needsBlocks bool
	// isBlocked says that more blocks would run down a deadline that some session is using.
	isBlocked bool
	// openingStallsAt is when the last opening will count as stalled. Until then, more blocks would expire it.
	openingStallsAt time.Time
	// minHeight is the lowest height that an unfinished session has acted on.
	minHeight uint32
}

var noDemand = chainDemand{minHeight: math.MaxUint32}

func (d chainDemand) merge(other chainDemand) chainDemand {
	return chainDemand{
		needsBlocks: d.needsBlocks || other.needsBlocks, isBlocked: d.isBlocked || other.isBlocked,
		openingStallsAt: slices.MaxFunc([]time.Time{d.openingStallsAt, other.openingStallsAt}, time.Time.Compare),
		minHeight:       min(d.minHeight, other.minHeight),
	}
}

// allowsBlock reports whether to farm on top of peakHeight. No session is moved past a block that it has yet to act on.
func (d chainDemand) allowsBlock(peakHeight uint32, now time.Time) bool {
	return d.needsBlocks && !d.isBlocked && now.After(d.openingStallsAt) && d.minHeight >= peakHeight
}

// FastForwardWaits farms quickly while some session of the players waits for a height and none is
// using a deadline, until ctx ends.
func (v *Environment) FastForwardWaits(ctx context.Context, players ...api.Player) error {
	group, ctx := errgroup.WithContext(ctx)
	updates := make(chan demandUpdate)
	for i, player := range players {
		group.Go(func() error { return reportDemand(ctx, i, player, updates) })
	}
	group.Go(func() error { return v.farmOnDemand(ctx, updates, len(players)) })
	return group.Wait()
}

type demandUpdate struct {
	playerIndex int
	demand      chainDemand
}

func reportDemand(ctx context.Context, playerIndex int, player api.Player, updates chan<- demandUpdate) error {
	tracker := demandTracker{cache: api.Watch(player, api.KindDashboard, api.KindBackgroundSession, api.KindTable)}
	defer tracker.cache.Close()
	for {
		if _, err := tracker.cache.Next(ctx); err != nil {
			return err
		}
		select {
		case updates <- demandUpdate{playerIndex, tracker.computeDemand(time.Now())}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// A demandTracker derives one player's chainDemand from its objects.
type demandTracker struct {
	cache             *api.Cache
	openingStallTimes map[openingPhase]time.Time
}

type openingPhase struct {
	sessionID string
	phase     engine.Phase
}

func (t *demandTracker) computeDemand(now time.Time) chainDemand {
	demand, previousStallTimes := noDemand, t.openingStallTimes
	t.openingStallTimes = map[openingPhase]time.Time{}
	for _, earlier := range api.All[api.BackgroundSession](t.cache) {
		if earlier.Receipt == nil || !earlier.Receipt.FundsReturned {
			demand = demand.merge(chainDemand{needsBlocks: true, isBlocked: earlier.Busy, minHeight: earlier.Height})
		}
	}
	for _, dashboard := range api.All[api.Dashboard](t.cache) {
		if dashboard.Receipt != nil && dashboard.Receipt.FundsReturned {
			continue
		}
		table, _ := api.Find[api.Table](t.cache, dashboard.Session)
		session := chainDemand{
			needsBlocks: dashboard.Deadline != nil && dashboard.Phase != engine.Active,
			isBlocked:   dashboard.Busy || dashboard.Awaited == engine.AwaitOurMove || table.ActionRequired && table.Deadline != nil,
			minHeight:   dashboard.Height,
		}
		if key := (openingPhase{dashboard.Session, dashboard.Phase}); dashboard.Phase.IsOpening() {
			session.needsBlocks, session.openingStallsAt = true, cmp.Or(previousStallTimes[key], now.Add(openingStallTimeout))
			t.openingStallTimes[key] = session.openingStallsAt
		}
		demand = demand.merge(session)
	}
	return demand
}

func (v *Environment) farmOnDemand(ctx context.Context, updates <-chan demandUpdate, playerCount int) error {
	demands, total := slices.Repeat([]chainDemand{noDemand}, playerCount), noDemand
	var blockDue <-chan time.Time // nil while no block is needed, so an idle room has no timer
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case update := <-updates:
			demands[update.playerIndex], total = update.demand, noDemand
			for _, demand := range demands {
				total = total.merge(demand)
			}
		case <-blockDue:
			blockDue = nil
			peak, err := v.Chain.Peak(ctx)
			if err == nil && total.allowsBlock(peak.Height, time.Now()) {
				err = v.Chain.Farm(1)
			}
			if err != nil {
				return err
			}
		}
		if blockDue == nil && total.needsBlocks && !total.isBlocked {
			blockDue = time.After(fastBlockTime)
		}
	}
}

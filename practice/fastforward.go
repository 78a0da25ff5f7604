package practice

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"hotpotato/engine"
	"hotpotato/session/api"
)

// FastForwardChain takes the place of the chain's farmer until ctx ends, for players that are all bots
// with one session each. It adds a transaction block as soon as one is of use and every player has
// finished with the last, so that the speed makes no player miss a deadline or raise a fee.
func (v *Environment) FastForwardChain(ctx context.Context, players ...api.Player) error {
	v.Chain.SetAutoFarming(false)
	defer v.Chain.SetAutoFarming(true)
	group, ctx := errgroup.WithContext(ctx)
	updates := make(chan progressUpdate)
	for i, player := range players {
		group.Go(func() error { return reportProgress(ctx, i, player, updates) })
	}
	group.Go(func() error { return v.farmInLockstep(ctx, updates, len(players)) })
	return group.Wait()
}

// A sessionProgress is the part of a dashboard that decides when to farm. It is zero for a player
// with no session.
type sessionProgress struct {
	api.ChainWait
	phase engine.Phase
	// fundsReturned says that the session waits only for its results to be final.
	fundsReturned bool
}

func (s sessionProgress) isRunning() bool { return s.phase != "" && !s.fundsReturned }

type progressUpdate struct {
	playerIndex int
	progress    sessionProgress
}

func reportProgress(ctx context.Context, playerIndex int, player api.Player, updates chan<- progressUpdate) error {
	seen := api.Watch(player, api.KindDashboard)
	defer seen.Close()
	for {
		if _, err := seen.Next(ctx); err != nil {
			return err
		}
		dashboard, _ := api.Get[api.Dashboard](seen)
		progress := sessionProgress{dashboard.ChainWait, dashboard.Phase, dashboard.Receipt != nil && dashboard.Receipt.FundsReturned}
		select {
		case updates <- progressUpdate{playerIndex, progress}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (v *Environment) farmInLockstep(ctx context.Context, updates <-chan progressUpdate, playerCount int) error {
	sessions := make([]sessionProgress, playerCount)
	ticker := time.NewTicker(fastBlockTime)
	defer ticker.Stop()
	for phaseChangedAt := time.Now(); ; {
		// An opening that has stalled is farmed to its expiry, but slowly, in case it resumes.
		isStalled := false
		select {
		case <-ctx.Done():
			return ctx.Err()
		case update := <-updates:
			if sessions[update.playerIndex].phase != update.progress.phase {
				phaseChangedAt = time.Now()
			}
			sessions[update.playerIndex] = update.progress
		case <-ticker.C:
			isStalled = time.Since(phaseChangedAt) > openingStallTimeout
		}
		peak, err := v.Chain.Peak(ctx)
		switch {
		case err != nil || !areAllIdle(sessions, peak.Height):
		case v.Chain.HasPendingTransactions() || needsEmptyBlock(sessions, isStalled):
			err = v.Chain.FarmTransactionBlock()
		case !slices.ContainsFunc(sessions, func(s sessionProgress) bool { return !s.fundsReturned }):
			err = v.Chain.Farm(engine.FinalityDepth)
		}
		if err != nil {
			return err
		}
	}
}

// areAllIdle reports whether every session has done all that it will at peakHeight.
func areAllIdle(sessions []sessionProgress, peakHeight uint32) bool {
	return !slices.ContainsFunc(sessions, func(s sessionProgress) bool {
		return s.isRunning() && (s.Height < peakHeight || s.Busy || s.Awaited == engine.AwaitOurMove)
	})
}

// needsEmptyBlock reports whether some session waits for a height, and none for a message. A session
// that waits for a message may push at any moment, and would then miss the block being made.
func needsEmptyBlock(sessions []sessionProgress, isOpeningStalled bool) (needed bool) {
	for _, s := range sessions {
		switch {
		case s.phase == engine.Active || s.phase == engine.ShuttingDown:
			return false
		case s.phase.IsOpening() && s.phase != engine.TransactionPending && !isOpeningStalled:
			return false
		}
		needed = needed || s.isRunning()
	}
	return needed
}

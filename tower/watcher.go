package tower

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// A latchBreak is a stale unroll that the tower can stop.
type latchBreak struct {
	latch puzzles.Latch
	coin  chia.CoinRecord
	proof puzzles.StateProof
	key   chia.SecretKey
}

// deadline is the transaction height from which the latch can be released.
func (b latchBreak) deadline() uint32 { return b.coin.Confirmed + b.latch.Channel.Timeout }

// A watcher works out, afresh at each block, which latches to break and which channels to forget.
type watcher struct {
	source  Source
	store   *store
	index   *index
	log     *slog.Logger
	scanner scanner
	// solutions has the unroll that made each latch, by the latch's coin id.
	solutions map[chia.Hash]chia.Program
}

// A finding is what one block calls for.
type finding struct {
	breaks []latchBreak
	// finalIDs are the channel coins whose results are final.
	finalIDs []chia.Hash
	// spentLatches are by coin id.
	spentLatches map[chia.Hash]unroll
	// errs are about single channels, and hold up no other.
	errs []error
}

// An unroll is the two children of an unrolled channel coin.
type unroll struct{ coin, latch chia.CoinRecord }

// inspect makes a fixed number of calls for each block since the last, and one for each new unroll.
func (w *watcher) inspect(ctx context.Context, peak chain.Peak) (finding, error) {
	spent, err := w.findSpentChannels(ctx, peak)
	if err != nil || len(spent) == 0 {
		clear(w.solutions)
		return finding{}, err
	}
	records, err := w.source.CoinsByParent(ctx, slices.Collect(maps.Keys(spent)))
	if err != nil {
		return finding{}, err
	}
	children := map[chia.Hash][]chia.CoinRecord{}
	for _, record := range records {
		children[record.Parent] = append(children[record.Parent], record)
	}
	isFinal := func(record chia.CoinRecord) bool {
		return record.Spent != 0 && record.Spent+engine.FinalityDepth <= peak.Height
	}
	found, openLatchIDs := finding{spentLatches: map[chia.Hash]unroll{}}, map[chia.Hash]bool{}
	for coinID, channel := range spent {
		switch u, isUnrolled := findUnroll(channel, children[coinID]); {
		case len(children[coinID]) == 0: // absence is never a result
			found.errs = append(found.errs, fmt.Errorf("the node shows no child of spent coin %s", coinID))
		case !isUnrolled && isFinal(channel), isUnrolled && isFinal(u.coin):
			found.finalIDs = append(found.finalIDs, coinID)
		case isUnrolled && u.latch.Spent != 0:
			found.spentLatches[u.latch.ID()] = u
		case isUnrolled && u.coin.Spent == 0:
			openLatchIDs[u.latch.ID()] = true
			if err := w.judgeUnroll(ctx, channel, u.latch, &found); err != nil {
				found.errs = append(found.errs, fmt.Errorf("reading the unroll of coin %s: %w", coinID, err))
			}
		}
	}
	maps.DeleteFunc(w.solutions, func(latchID chia.Hash, _ chia.Program) bool { return !openLatchIDs[latchID] })
	return found, nil
}

// findUnroll reports false for a close, which makes no coin of 0 mojos.
func findUnroll(channel chia.CoinRecord, children []chia.CoinRecord) (unroll, bool) {
	coinIndex := slices.IndexFunc(children, func(child chia.CoinRecord) bool { return child.Amount == channel.Amount })
	latchIndex := slices.IndexFunc(children, func(child chia.CoinRecord) bool { return child.Amount == 0 })
	if coinIndex < 0 || latchIndex < 0 {
		return unroll{}, false
	}
	return unroll{coin: children[coinIndex], latch: children[latchIndex]}, true
}

// findSpentChannels returns the records of the spent channel coins, by id.
func (w *watcher) findSpentChannels(ctx context.Context, peak chain.Peak) (map[chia.Hash]chia.CoinRecord, error) {
	spentIDs, scanErr := w.scanner.scan(ctx, peak)
	w.index.track(trackedCoin{startHeight: peak.Height}, spentIDs...)
	coinIDs := w.index.listTrackedIDs()
	if scanErr != nil {
		if coinIDs = w.index.listCoinIDs(); !errors.Is(scanErr, errScanGap) && ctx.Err() == nil {
			w.log.Warn("the tower cannot scan blocks, and looks up every channel", "cause", scanErr)
		}
	}
	records, err := w.source.CoinsByID(ctx, coinIDs)
	if err != nil {
		return nil, err
	}
	recordsByID := make(map[chia.Hash]chia.CoinRecord, len(records))
	for _, record := range records {
		recordsByID[record.ID()] = record
	}
	spent := map[chia.Hash]chia.CoinRecord{}
	for _, coinID := range coinIDs {
		record, exists := recordsByID[coinID]
		if exists && record.Spent == 0 {
			// It stays tracked for a time, since a lookup can trail the block that showed its spend.
			w.index.markUnspent(coinID, peak.Height-min(peak.Height, engine.FinalityDepth))
			continue
		}
		if w.index.track(trackedCoin{startHeight: peak.Height, isMissing: !exists}, coinID); exists {
			spent[coinID] = record
		}
	}
	if scanErr != nil {
		w.scanner.restart(peak)
	}
	return spent, nil
}

// judgeUnroll adds a break to found if the publisher's opponent has given the tower a proof for one.
func (w *watcher) judgeUnroll(ctx context.Context, channelCoin, latchCoin chia.CoinRecord, found *finding) error {
	solution, isCached := w.solutions[latchCoin.ID()]
	if !isCached {
		spend, err := w.source.Spend(ctx, channelCoin.ID(), channelCoin.Spent)
		if err != nil {
			return err
		}
		solution = spend.Solution
	}
	records, err := w.store.listChannelRecords(channelCoin.ID())
	if err != nil {
		return err
	}
	for _, record := range records {
		channel, key, err := record.parameters.expand()
		if err != nil {
			return err
		}
		latch, isUnroll, err := channel.Puzzle.FindLatch(solution)
		if err != nil || !isUnroll {
			return err
		}
		if latch.Output().PuzzleHash != latchCoin.PuzzleHash {
			return fmt.Errorf("the node's solution does not make latch %s", latchCoin.ID())
		}
		w.solutions[latchCoin.ID()] = solution
		if latch.Publisher != channel.Side && latch.CanBreak(record.proof.Sequence) {
			found.breaks = append(found.breaks, latchBreak{latch: latch, coin: latchCoin, proof: record.proof, key: key})
		}
	}
	return nil
}

// forget deletes the records of channels whose results are final.
func (w *watcher) forget(coinIDs []chia.Hash) error {
	if len(coinIDs) == 0 {
		return nil
	}
	deleted, err := w.store.deleteChannels(coinIDs)
	if err != nil {
		return fmt.Errorf("deleting %d final channels: %w", len(coinIDs), err)
	}
	for _, record := range deleted {
		w.index.removeRecord(record)
	}
	return nil
}

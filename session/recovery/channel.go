package recovery

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"hotpotato/chain"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
)

// unfinished is the release height of a channel that has not ended on chain.
const unfinished = math.MaxUint32

// A channelTracer follows the channels that a session key has funded, from public data alone.
type channelTracer struct {
	Finder
	// channelByStake caches the channel coin that each spend of a deposit funded, or the zero hash.
	channelByStake map[chia.CoinRecord]chia.Hash
	// payouts caches the puzzle hashes that are known not to be a game coin's.
	payouts map[chia.Hash]bool
}

// findReleaseHeight returns the height from which no channel needs the coins of one key, or unfinished.
// coins are all that the key has had.
func (t *channelTracer) findReleaseHeight(ctx context.Context, coins []chia.CoinRecord, peakHeight uint32) (height uint32, err error) {
	ownIDs := map[chia.Hash]bool{}
	for _, coin := range coins {
		ownIDs[coin.ID()] = true
	}
	for _, deposit := range coins {
		if deposit.Spent == 0 || ownIDs[deposit.Parent] {
			continue
		}
		channelID, isCached := t.channelByStake[deposit]
		if !isCached {
			if channelID, err = t.findFundedChannel(ctx, deposit); err != nil {
				return 0, err
			}
			t.channelByStake[deposit] = channelID
		}
		if channelID != (chia.Hash{}) {
			channelHeight, err := t.traceChannel(ctx, channelID, peakHeight)
			if err != nil {
				return 0, err
			}
			height = max(height, channelHeight)
		}
	}
	return height, nil
}

// findFundedChannel returns the id of the channel coin that the spend of deposit funded, or the zero
// hash if that was a sweep or a fee spend. A stake spend names its launcher only through the hash of an
// announcement, so it is compared with every launcher of its block.
func (t *channelTracer) findFundedChannel(ctx context.Context, deposit chia.CoinRecord) (chia.Hash, error) {
	spend, err := t.Source.Spend(ctx, deposit.ID(), deposit.Spent)
	if err != nil {
		return chia.Hash{}, err
	}
	solution, err := clvm.Parse(spend.Solution)
	if err != nil {
		return chia.Hash{}, fmt.Errorf("the solution of coin %v: %w", deposit.ID(), err)
	}
	conditions, _ := solution.Items()
	assertion := findCondition(conditions, chia.OpAssertCoinAnnouncement)
	if assertion == nil || findCondition(conditions, chia.OpAssertBeforeHeightAbsolute) == nil {
		return chia.Hash{}, nil
	}
	for _, version := range slices.Backward(protocol.Versions) {
		launchers, err := t.listLaunchers(ctx, version.Puzzles, deposit.Spent)
		if err != nil {
			return chia.Hash{}, err
		}
		for _, launcher := range launchers {
			if launcher.Assert().Hash() == assertion.Hash() {
				return launcher.ChannelCoin().ID(), nil
			}
		}
	}
	return chia.Hash{}, fmt.Errorf("the chain source omits the channel that stake coin %v funded at height %d", deposit.ID(), deposit.Spent)
}

// listLaunchers returns the launchers of set that were spent at height.
func (t *channelTracer) listLaunchers(ctx context.Context, set *puzzles.Set, height uint32) (launchers []puzzles.Launcher, err error) {
	filter := chain.CoinFilter{PuzzleHash: puzzles.Launcher{Set: set}.Coin().PuzzleHash, StartHeight: height, IncludeSpent: true}
	found, err := chain.FindCoins(ctx, t.Source, filter)
	parentByID := map[chia.Hash]chia.Hash{}
	for _, coin := range found.Records {
		if coin.Spent == height {
			parentByID[coin.ID()] = coin.Parent
		}
	}
	if err != nil || len(parentByID) == 0 {
		return nil, err
	}
	channels, err := t.Source.CoinsByParent(ctx, slices.Collect(maps.Keys(parentByID)))
	for _, coin := range channels {
		output := puzzles.Output{PuzzleHash: coin.PuzzleHash, Amount: coin.Amount}
		launchers = append(launchers, puzzles.Launcher{Set: set, Parent: parentByID[coin.Parent], Channel: output})
	}
	return launchers, err
}

func findCondition(conditions []*clvm.Node, expected chia.Opcode) *clvm.Node {
	for _, condition := range conditions {
		if opcode, _, _ := chia.SplitCondition(condition); opcode == expected {
			return condition
		}
	}
	return nil
}

// traceChannel returns the release height of one channel, by the depths that a live session uses.
func (t *channelTracer) traceChannel(ctx context.Context, channelID chia.Hash, peakHeight uint32) (uint32, error) {
	records, err := t.Source.CoinsByID(ctx, []chia.Hash{channelID})
	if err != nil {
		return 0, err
	}
	if len(records) == 0 {
		return 0, fmt.Errorf("the chain source omits channel coin %v", channelID)
	}
	channel := records[0]
	if channel.Spent == 0 {
		return unfinished, nil
	}
	kind, err := t.readSpendKind(ctx, channel)
	if err != nil || kind == puzzles.KindClose {
		return channel.Spent + t.getConfirmationDepth(), err
	}
	unroll, err := t.findSuccessor(ctx, channel)
	if err != nil || unroll.Spent == 0 {
		return unfinished, err
	}
	outputs, err := t.fetchChildren(ctx, unroll)
	if err != nil {
		return 0, err
	}
	height := unroll.Spent + engine.FinalityDepth
	for _, output := range outputs {
		outputHeight, err := t.traceOutput(ctx, output, peakHeight)
		if err != nil {
			return 0, err
		}
		height = max(height, outputHeight)
	}
	return height, nil
}

// traceOutput returns the release height for one output of an unrolled state: a payout or a game coin.
func (t *channelTracer) traceOutput(ctx context.Context, coin chia.CoinRecord, peakHeight uint32) (uint32, error) {
	if isPayout, err := t.isPayout(ctx, coin); err != nil || isPayout {
		return 0, err
	}
	for coin.Spent != 0 {
		kind, err := t.readSpendKind(ctx, coin)
		if err != nil || kind != puzzles.KindMove {
			return coin.Spent + engine.FinalityDepth, err
		}
		if coin, err = t.findSuccessor(ctx, coin); err != nil {
			return 0, err
		}
	}
	// If this is a game coin, the longest timeout has passed, and it allows no further move.
	if _, maxTimeout := engine.GameTimeouts(t.Network); peakHeight >= coin.Confirmed+maxTimeout+engine.FinalityDepth {
		return 0, nil
	}
	return unfinished, nil
}

// isPayout reports whether an unspent coin is certainly a payout. A game coin's puzzle hash is unique,
// so one that has had another coin is an address.
func (t *channelTracer) isPayout(ctx context.Context, coin chia.CoinRecord) (bool, error) {
	if t.payouts[coin.PuzzleHash] || coin.Spent != 0 {
		return t.payouts[coin.PuzzleHash], nil
	}
	found, err := chain.FindCoins(ctx, t.Source, chain.CoinFilter{PuzzleHash: coin.PuzzleHash, IncludeSpent: true, MinAmount: math.MaxUint64})
	t.payouts[coin.PuzzleHash] = err == nil && found.ScannedCount > 1
	return t.payouts[coin.PuzzleHash], err
}

// readSpendKind returns the empty kind for a solution that is not of a channel, unroll or game coin.
func (t *channelTracer) readSpendKind(ctx context.Context, coin chia.CoinRecord) (puzzles.Kind, error) {
	spend, err := t.Source.Spend(ctx, coin.ID(), coin.Spent)
	solution, _ := puzzles.ReadSolution(spend.Solution) // a payout has any solution
	return solution.Kind, err
}

// findSuccessor returns the child that took the whole amount of parent.
func (t *channelTracer) findSuccessor(ctx context.Context, parent chia.CoinRecord) (chia.CoinRecord, error) {
	children, err := t.fetchChildren(ctx, parent)
	if err != nil {
		return chia.CoinRecord{}, err
	}
	if index := slices.IndexFunc(children, func(child chia.CoinRecord) bool { return child.Amount == parent.Amount }); index >= 0 {
		return children[index], nil
	}
	return chia.CoinRecord{}, fmt.Errorf("coin %v has no child of its amount %d", parent.ID(), parent.Amount)
}

// fetchChildren returns the children of a coin that passes on its whole amount.
func (t *channelTracer) fetchChildren(ctx context.Context, parent chia.CoinRecord) ([]chia.CoinRecord, error) {
	children, err := t.Source.CoinsByParent(ctx, []chia.Hash{parent.ID()})
	var total chia.Mojos
	for _, child := range children {
		total += child.Amount
	}
	if err == nil && total != parent.Amount {
		err = fmt.Errorf("the chain source shows children of coin %v with %d of its %d mojos", parent.ID(), total, parent.Amount)
	}
	return children, err
}

func (f Finder) getConfirmationDepth() uint32 {
	if f.Network.HasMainnetRules() {
		return engine.ConfirmationDepth
	}
	return 0
}

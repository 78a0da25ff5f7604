package tower

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"hotpotato/chain"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

const (
	// breakCost bounds the cost of a break with one fee spend.
	breakCost = 24_000_000
	// maxUrgentMarkup bounds how far a nearing deadline alone raises a bid, as a multiple of the present
	// price. A cheater on its own channel can keep a break out of the mempool, and could otherwise have
	// the whole wallet offered for it. A bid that the mempool shows is raised past this.
	maxUrgentMarkup = 20
	// maxUnpaddedCost allows for another tower's break with its fee spends, and for ours added to it.
	maxUnpaddedCost = 3 * breakCost

	// Each break needs a fee coin of its own. The wallet is split when it has fewer than
	// minSpareCoinCount spare ones, into at most maxSplitCount pieces a coin.
	minSpareCoinCount = 8
	maxSplitCount     = 32
	minFeeCoinAmount  = chia.Mojos(fees.RateHeadroom * fees.MinRate * fees.CostMargin * breakCost)

	maxConcurrentCalls = 16
	// mempoolTimeout is the longest that all mempool lookups together may delay the pushes.
	mempoolTimeout = 2 * time.Second
)

// A breaker pays for breaks and pushes them, each in a bundle of its own.
type breaker struct {
	source  Source
	network chia.Network
	key     chia.SecretKey
	puzzle  puzzles.Keyed
	log     *slog.Logger
	bids    bidsByCoin
	// obstructedIDs are the latches that were obstructed at the last check.
	obstructedIDs map[chia.Hash]bool
}

// A bundleRequest is a bundle that needs a fee.
type bundleRequest struct {
	fees.Request
	bundle chia.SpendBundle
	// isObstructed says that the mempool holds the coin in a bundle that the tower does not pay for.
	isObstructed bool
}

// pushBreaks bids for breaks from coins, which are largest first, and replaces b.bids. setAside is one
// break's fee for each channel.
func (b *breaker) pushBreaks(ctx context.Context, market fees.Market, coins []chia.Coin, setAside chia.Mojos, breaks []latchBreak) error {
	var errs []error
	var requests []bundleRequest
	add := func(spend puzzles.Spend, key chia.SecretKey, request fees.Request) {
		bundle := spend.Sign(b.network, key)
		cost, err := chia.Cost(bundle.Spends...)
		if err != nil {
			errs = append(errs, err)
			return
		}
		request.CoinID, request.Spends, request.Cost = spend.Coin.ID(), bundle.Spends, cost
		requests = append(requests, bundleRequest{Request: request, bundle: bundle})
	}
	for _, pending := range breaks {
		add(pending.latch.Break(pending.coin.Coin, pending.proof), pending.key, fees.Request{Terms: computeBreakTerms(market.Schedule, pending)})
	}
	market.Mempool = b.inspectMempool(ctx, requests)
	limitPaddedRivalFees(market, requests, fees.Sum(coins), setAside)
	coinCount := countFeeCoins(market.Schedule, coins)
	for _, coin := range b.selectCoinsToSplit(coins, coinCount, len(breaks)) {
		spend, pieces := b.buildSplit(coin)
		add(spend, b.key, fees.Request{MaxFee: coin.Amount / 2, Exclusive: true, NewCoins: pieces})
	}

	reserve := fees.Reserve{Puzzle: b.puzzle, Coins: coins, DefenseCost: uint64(len(breaks)) * breakCost, IdleGameCount: min(minSpareCoinCount, coinCount/4)}
	offers := b.allocate(market, reserve, requests)

	pushErrs := make([]error, len(requests))
	var pushes errgroup.Group
	pushes.SetLimit(maxConcurrentCalls)
	for index, request := range requests {
		pushes.Go(func() error {
			pushErrs[index] = b.pushOffer(ctx, request, offers[request.CoinID])
			return nil
		})
	}
	return errors.Join(append(errs, pushes.Wait(), errors.Join(pushErrs...))...)
}

// inspectMempool marks the obstructed ones among requests, which are breaks. It returns the items that
// may be paid for.
func (b *breaker) inspectMempool(ctx context.Context, requests []bundleRequest) map[chia.Hash][]chia.MempoolItem {
	coinIDs := slices.Collect(maps.Keys(b.bids)) // with those of the splits in progress
	for _, request := range requests {
		if _, hasBid := b.bids[request.CoinID]; !hasBid {
			coinIDs = append(coinIDs, request.CoinID)
		}
	}
	mempool := b.readMempool(ctx, coinIDs)
	wasObstructed := b.obstructedIDs
	b.bids, b.obstructedIDs = maps.Clone(b.bids), map[chia.Hash]bool{}
	for index, request := range requests {
		// The bid of an obstructed break is dropped, to free its coins and to keep its fee from rising for nothing.
		// A failed lookup changes nothing, since large items can make the lookups time out.
		items, isRead := mempool[request.CoinID]
		holdsFeeCoin := func(item chia.MempoolItem) bool { return spendsAny(item, b.bids[request.CoinID].Coins) }
		if len(items) > 0 && !slices.ContainsFunc(items, holdsFeeCoin) || !isRead && wasObstructed[request.CoinID] {
			requests[index].isObstructed, b.obstructedIDs[request.CoinID] = true, true
			delete(b.bids, request.CoinID)
		}
		// A release of the latch must never be paid for.
		mempool[request.CoinID] = slices.DeleteFunc(items, func(item chia.MempoolItem) bool {
			return !breaksLatch(item.Bundle, request.CoinID)
		})
	}
	return mempool
}

// limitPaddedRivalFees keeps padded rivals from using the part of balance that other channels rely on.
// Anyone can pad the break of their own channel, at no cost.
func limitPaddedRivalFees(market fees.Market, requests []bundleRequest, balance, setAside chia.Mojos) {
	var padded []*bundleRequest
	for index, request := range requests {
		if slices.ContainsFunc(market.Mempool[request.CoinID], func(item chia.MempoolItem) bool { return item.Cost > maxUnpaddedCost }) {
			padded = append(padded, &requests[index])
		}
	}
	surplus := balance - min(balance, fees.RateHeadroom*setAside)
	for _, request := range padded {
		request.MaxFee = min(request.MaxFee, max(surplus/chia.Mojos(len(padded)), fees.RateHeadroom*market.InitialPrice(breakCost)))
	}
}

func spendsAny(item chia.MempoolItem, coins []chia.Coin) bool {
	return slices.ContainsFunc(item.Bundle.Spends, func(spend chia.CoinSpend) bool { return slices.Contains(coins, spend.Coin) })
}

// allocate returns the offers by coin id, and replaces b.bids. An obstructed break gets only the coins
// that the others leave. A cheater on channels of its own could otherwise
// hold every coin with breaks that never confirm.
func (b *breaker) allocate(market fees.Market, reserve fees.Reserve, requests []bundleRequest) map[chia.Hash]fees.Offer {
	var unobstructed, obstructed []fees.Request
	for _, request := range requests {
		if request.isObstructed {
			obstructed = append(obstructed, request.Request)
		} else {
			unobstructed = append(unobstructed, request.Request)
		}
	}
	offers, bids := map[chia.Hash]fees.Offer{}, bidsByCoin{}
	for _, group := range [][]fees.Request{unobstructed, obstructed} {
		allocation, isUsed := fees.Allocate(market, reserve, group, b.bids), map[chia.Hash]bool{}
		for index, request := range group {
			bid := allocation.Bids[request.CoinID]
			offers[request.CoinID], bids[request.CoinID], isUsed[request.CoinID] = allocation.Offers[index], bid, true
			for _, coin := range bid.Coins {
				isUsed[coin.ID()] = true
			}
		}
		reserve.Coins = slices.DeleteFunc(slices.Clone(reserve.Coins), func(coin chia.Coin) bool { return isUsed[coin.ID()] })
	}
	b.bids = bids
	return offers
}

// computeBreakTerms values a break at the channel's amount, but never below a usable fee.
func computeBreakTerms(schedule fees.Schedule, pending latchBreak) fees.Terms {
	maxFee := max(pending.latch.Channel.Amount, fees.RateHeadroom*schedule.InitialPrice(breakCost))
	return fees.Terms{
		MaxFee: maxFee, StartHeight: pending.coin.Confirmed, Deadline: pending.deadline(),
		ValueAtRisk: min(maxFee, maxUrgentMarkup*max(schedule.Price(breakCost), minFeeCoinAmount/fees.RateHeadroom)),
	}
}

// selectCoinsToSplit returns the coins that are being split, and more if breakCount breaks would leave
// too few spare ones. It takes a coin that a break could use only if there is not one for each.
// coinCount is countFeeCoins of coins.
func (b *breaker) selectCoinsToSplit(coins []chia.Coin, coinCount, breakCount int) (selected []chia.Coin) {
	claimed := map[chia.Coin]bool{}
	for _, bid := range b.bids {
		for _, coin := range bid.Coins {
			claimed[coin] = true
		}
	}
	shortage := breakCount + minSpareCoinCount - coinCount
	for _, coin := range coins {
		_, isBeingSplit := b.bids[coin.ID()]
		isNeeded := shortage > 0 && coinCount-len(selected) != breakCount
		if isBeingSplit || isNeeded && !claimed[coin] && countPieces(coin) > 1 {
			selected, shortage = append(selected, coin), shortage-countPieces(coin)+1
		}
	}
	return selected
}

// countFeeCoins leaves out the coins that cannot pay for a break alone, which anyone can send.
func countFeeCoins(schedule fees.Schedule, coins []chia.Coin) (count int) {
	for _, coin := range coins {
		if coin.Amount >= schedule.MinPrice(breakCost) {
			count++
		}
	}
	return count
}

func countPieces(coin chia.Coin) int { return int(min(maxSplitCount, coin.Amount/minFeeCoinAmount)) }

// buildSplit depends only on coin, so a bundle that raises its fee can replace an earlier one. Each
// piece has a different amount, and the first is the largest.
func (b *breaker) buildSplit(coin chia.Coin) (puzzles.Spend, []chia.Coin) {
	pieces, remainder := make([]chia.Coin, countPieces(coin)), coin.Amount
	conditions := make([]*clvm.Node, len(pieces))
	for index := range slices.Backward(pieces) {
		amount := remainder
		if index > 0 {
			amount = coin.Amount/chia.Mojos(len(pieces)) - chia.Mojos(index)
		}
		remainder -= amount
		pieces[index], conditions[index] = chia.Coin{Parent: coin.ID(), PuzzleHash: coin.PuzzleHash, Amount: amount}, chia.CreateCoin(coin.PuzzleHash, amount)
	}
	return b.puzzle.Spend(coin, conditions...), pieces
}

// readMempool returns the items that spend each coin. A failed lookup leaves no entry.
func (b *breaker) readMempool(ctx context.Context, coinIDs []chia.Hash) map[chia.Hash][]chia.MempoolItem {
	ctx, cancel := context.WithTimeout(ctx, mempoolTimeout)
	defer cancel()
	var mutex sync.Mutex
	itemsByCoin := map[chia.Hash][]chia.MempoolItem{}
	var lookups errgroup.Group
	lookups.SetLimit(maxConcurrentCalls)
	for _, coinID := range coinIDs {
		lookups.Go(func() error {
			items, err := b.source.MempoolItems(ctx, coinID)
			if err == nil {
				mutex.Lock()
				defer mutex.Unlock()
				itemsByCoin[coinID] = items
			}
			return err
		})
	}
	if err := lookups.Wait(); err != nil {
		b.log.Warn("the tower cannot read the mempool", "cause", err)
	}
	return itemsByCoin
}

func breaksLatch(bundle chia.SpendBundle, latchID chia.Hash) bool {
	return slices.ContainsFunc(bundle.Spends, func(spend chia.CoinSpend) bool {
		if spend.Coin.ID() != latchID {
			return false
		}
		solution, err := puzzles.ReadSolution(spend.Solution)
		return err == nil && solution.Kind == puzzles.KindBreak
	})
}

func (b *breaker) pushOffer(ctx context.Context, request bundleRequest, offer fees.Offer) error {
	var errs []error
	if offer.Own != nil {
		errs = append(errs, b.push(ctx, request.CoinID, request.bundle, *offer.Own))
	} else if offer.Sponsorship == nil {
		b.log.Warn("the tower has no coin to pay for a spend", "coin", request.CoinID)
	}
	if sponsorship := offer.Sponsorship; sponsorship != nil {
		// BLS signatures are deterministic, so signing a spend again gives the term to take out.
		parts := []chia.SpendBundle{{Spends: slices.Clone(sponsorship.Rival.Spends), Signature: sponsorship.Rival.Signature}}
		for _, removed := range sponsorship.Removed {
			parts[0].Spends = slices.DeleteFunc(parts[0].Spends, func(spend chia.CoinSpend) bool { return spend.Coin == removed.Coin })
			parts = append(parts, chia.SpendBundle{Signature: removed.Sign(b.network, b.key).Signature.Negate()})
		}
		rival, err := chia.Join(parts...)
		if err == nil {
			err = b.push(ctx, request.CoinID, rival, sponsorship.Payment)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// push adds payment to bundle. A refusal is not an error, since the next block brings a new bid.
func (b *breaker) push(ctx context.Context, coinID chia.Hash, bundle chia.SpendBundle, payment fees.Payment) error {
	parts := []chia.SpendBundle{bundle}
	for _, spend := range payment.Spends {
		parts = append(parts, spend.Sign(b.network, b.key))
	}
	paid, err := chia.Join(parts...)
	if err != nil {
		return err
	}
	result, err := b.source.Push(ctx, paid)
	if err != nil {
		return fmt.Errorf("pushing the spend of coin %s: %w", coinID, err)
	}
	if result.Status == chain.Refused && result.Cause != chain.AlreadySeen {
		b.log.Warn("the node refused the tower's spend", "coin", coinID, "fee", uint64(payment.Fee), "cause", result.Cause)
	}
	return nil
}

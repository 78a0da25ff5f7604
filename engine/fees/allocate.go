package fees

import (
	"cmp"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// A Reserve is the money from which fees are paid.
type Reserve struct {
	Puzzle puzzles.Keyed
	// Coins are unspent, and ordered from the largest.
	Coins []chia.Coin
	// DefenseCost bounds the cost of all the spends that can still be forced on us, including those
	// that are requested now.
	DefenseCost uint64
	// IdleGameCount is the number of live game coins that have no request now, and may need one at any
	// block.
	IdleGameCount int
	// MinCoinCount is the number of coins that the reserve should have. While it has fewer, each
	// bundle's first fee spend splits its change.
	MinCoinCount int
}

// A Request is a bundle that should be on chain, before it is given a fee.
type Request struct {
	Terms
	// CoinID is the served coin: the one that the bundle's fee spends are tied to.
	CoinID chia.Hash
	// Spends is empty if there is nothing to push but a fee for a rival.
	Spends []chia.CoinSpend
	// Cost is that of Spends, and IncludedFee is the fee that they pay by themselves.
	Cost        uint64
	IncludedFee chia.Mojos
	// NewCoins are the reserve coins that Spends create. They can pay for this bundle only.
	NewCoins []chia.Coin
	// MinFee is the least to add, at any rate.
	MinFee chia.Mojos
	// Unsigned says that the spend needs no signature, so that several bundles can share it.
	Unsigned bool
	// ClosePayout is set for a close that makes an announcement. The change goes to this puzzle hash,
	// which saves a sweep.
	ClosePayout *chia.Hash
	// SplitsOnly says that the bundle is just the fee spend of the served coin, which is a reserve coin.
	SplitsOnly bool
}

// A Payment is a fee and the spends that pay it. The caller signs them.
type Payment struct {
	Fee    chia.Mojos
	Spends []puzzles.Spend
}

// An Offer is what to push for one Request.
type Offer struct {
	// Own is to be joined to the request's spends. It is nil if too little can be paid for the
	// bundle ever to confirm.
	Own *Payment
	// Sponsorship is nil unless a rival bundle is to be paid for. The request's own bundle is pushed
	// as well, since the rival may be the invention of one node.
	Sponsorship *Sponsorship
}

// An Allocation divides the reserve among the requests of one block.
type Allocation struct {
	// Offers has one for each request, in the same order.
	Offers []Offer
	// Bids are to be stored for the next call, by served coin.
	Bids map[chia.Hash]Bid
	// Underpaid says that some request offers less than the present price.
	Underpaid bool
	// RequiredReserve is what the reserve should hold to pay for these requests and for the rest of
	// the defense.
	RequiredReserve chia.Mojos
}

// Allocate bids for each request. previous is the Bids of the last call.
//
// Every request gets one coin before any gets a second, and each has its own bundle, so that one
// that cannot confirm delays no other. After that the earliest deadline may take the whole reserve,
// except that a spend which can wait leaves a coin for each idle game.
func Allocate(market Market, reserve Reserve, requests []Request, previous map[chia.Hash]Bid) Allocation {
	pool := &coinPool{free: slices.Clone(reserve.Coins), spareCount: reserve.IdleGameCount}
	for _, request := range requests {
		for _, spend := range request.Spends {
			pool.claim([]chia.Coin{spend.Coin}) // such as the stake coin, which is under the same key
		}
	}
	bidders := make([]*bidder, len(requests))
	for i, request := range requests {
		bidders[i] = newBidder(market, reserve, pool, request, previous)
	}
	byDeadline := slices.Clone(bidders)
	// Subtracting 1 wraps "no deadline" around to the latest.
	slices.SortStableFunc(byDeadline, func(a, b *bidder) int { return cmp.Compare(a.Deadline-1, b.Deadline-1) })
	for _, b := range byDeadline {
		b.takeFirstCoin()
	}
	for _, b := range byDeadline {
		b.takeMoreCoins()
	}

	allocation := Allocation{Bids: map[chia.Hash]Bid{}, RequiredReserve: market.InitialPrice(reserve.DefenseCost)}
	for _, b := range bidders {
		offer := b.makeOffer()
		allocation.Offers = append(allocation.Offers, offer)
		allocation.Bids[b.CoinID] = b.bid
		allocation.Underpaid = allocation.Underpaid || b.isUnderpaid(offer)
		allocation.RequiredReserve = max(allocation.RequiredReserve, b.computeRequiredReserve())
	}
	return allocation
}

// A coinPool holds the coins that no bid uses, ordered from the largest.
type coinPool struct {
	free []chia.Coin
	// spareCount is the number of coins to keep for requests that are yet to come.
	spareCount int
}

// claim removes and returns those of coins that are in the pool.
func (p *coinPool) claim(coins []chia.Coin) []chia.Coin {
	claimed := intersect(coins, p.free)
	p.free = slices.DeleteFunc(p.free, func(coin chia.Coin) bool { return slices.Contains(claimed, coin) })
	return claimed
}

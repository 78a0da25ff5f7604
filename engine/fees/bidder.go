package fees

import (
	"slices"

	"hotpotato/engine/chia"
)

// A bidder works out one request's offer at one block.
type bidder struct {
	Request
	market  Market
	reserve Reserve
	pool    *coinPool
	// bid is the previous one until makeOffer, except that it gains coins.
	bid Bid
	// keptCoinCount is the number of coins that the previous bid had.
	keptCoinCount int

	missed    bool    // a transaction block has passed since the previous bid
	inMempool bool    // the mempool shows a bundle with our fee in it
	rival     *rival  // nil unless there is another bundle that may be paid for
	rate      float64 // to pay now
}

func newBidder(market Market, reserve Reserve, pool *coinPool, request Request, previous map[chia.Hash]Bid) *bidder {
	bid, exists := previous[request.CoinID]
	if !exists || bid.Deadline != 0 && request.Deadline == 0 {
		// A spend that has expired, such as a move, sets no price for the claim that follows it.
		bid = Bid{Coins: bid.Coins, FirstHeight: market.TxHeight, LastHeight: market.TxHeight}
	}
	if len(request.NewCoins) > 0 {
		pool = &coinPool{free: slices.Clone(request.NewCoins)}
	}
	bid.Coins, bid.Deadline = pool.claim(bid.Coins), request.Deadline
	b := &bidder{
		Request: request, market: market, reserve: reserve, pool: pool, bid: bid,
		keptCoinCount: len(bid.Coins), missed: market.TxHeight > bid.LastHeight,
	}
	b.inspectMempool()

	var previousRate float64
	if exists {
		previousRate = rateOf(bid.Fee+request.IncludedFee, b.cost())
	}
	b.rate = market.nextRate(previousRate, b.missed, b.inMempool)
	return b
}

// cost is that of our own bundle, with the coins taken so far.
func (b *bidder) cost() uint64 {
	if len(b.bid.Coins) == 0 {
		return b.Cost
	}
	return b.Cost + costOfCoins(b.bid.Coins) + b.computeSplitCost()
}

// takeFirstCoin takes a coin if the bundle needs a fee, must differ from an evicted one, or is a split.
func (b *bidder) takeFirstCoin() {
	if len(b.bid.Coins) > 0 || len(b.pool.free) == 0 {
		return
	}
	if evicted := b.market.rate == 0 && b.market.TxHeight > b.bid.FirstHeight; evicted || b.SplitsOnly {
		b.takeCoin()
	} else {
		b.takeCoinIfUseful()
	}
}

// takeMoreCoins leaves the pool's spare coins in it while the spend can wait, because a bid never
// gives a coin back.
func (b *bidder) takeMoreCoins() {
	spareCount := b.pool.spareCount
	if b.isUrgent(b.market.TxHeight) {
		spareCount = 0
	}
	for taken := true; taken && len(b.pool.free) > spareCount; {
		taken = b.takeCoinIfUseful()
	}
}

// takeCoinIfUseful takes a coin that the rival needs, or that raises our own bundle's rate. The cost
// of its spend can outweigh what it adds, and a node refuses a replacement at a lower rate.
func (b *bidder) takeCoinIfUseful() bool {
	if b.computeDesiredRivalFee() > Sum(b.listRivalCoins()) {
		b.takeCoin()
		return true
	}
	coins, free := b.bid.Coins, b.pool.free
	if b.computeFee(maxFee) <= Sum(coins) {
		return false
	}
	rate := b.computeOwnRate(Sum(coins))
	if b.takeCoin(); b.computeOwnRate(Sum(b.bid.Coins)) > rate {
		return true
	}
	b.bid.Coins, b.pool.free = coins, free
	return false
}

func (b *bidder) takeCoin() {
	b.bid.Coins, b.pool.free = append(b.bid.Coins, b.pool.free[0]), b.pool.free[1:]
}

// computeFee returns what our own bundle pays, if its coins hold available.
func (b *bidder) computeFee(available chia.Mojos) chia.Mojos {
	fee := subtract(priceAt(b.rate, b.cost()), b.IncludedFee)
	limit := b.computeWaitingLimit(b.cost())
	if urgentLimit := b.computeUrgentLimit(); urgentLimit > 0 {
		fee = max(min(fee, limit), min(max(fee, b.computeUrgentFee(urgentLimit)), urgentLimit))
		limit = max(limit, urgentLimit)
	}
	limit = min(limit, available)
	if b.bid.Fee > 0 {
		return min(replaceFee(b.bid.Fee, max(fee, b.MinFee), limit), available)
	}
	if min(fee, limit) < MinIncrease && b.market.AllowsFreeSpends() {
		fee = 0 // too little to make any difference to a node
	}
	return min(max(fee, b.MinFee), limit)
}

// computeOwnRate returns the rate of our own bundle, if its coins hold available.
func (b *bidder) computeOwnRate(available chia.Mojos) float64 {
	return rateOf(b.computeFee(available)+b.IncludedFee, b.cost())
}

// computeWaitingLimit returns the most to pay for a bundle of this cost while it can wait: its share
// of the reserve, or the least that it must pay.
func (b *bidder) computeWaitingLimit(cost uint64) chia.Mojos {
	return min(b.MaxFee, max(b.computeShare(cost), subtract(b.market.MinPrice(cost), b.IncludedFee), b.MinFee))
}

// computeShare returns the part of the reserve that a bundle of this cost can use so that the
// remainder pays for the rest of the defense at the same rate.
func (b *bidder) computeShare(cost uint64) chia.Mojos {
	return toMojos(float64(b.sumReserve()) * float64(cost) / float64(cost+b.computeRemainingCost()))
}

func (b *bidder) sumReserve() chia.Mojos { return Sum(b.reserve.Coins) + Sum(b.NewCoins) }

// computeRemainingCost returns the cost of the defense after this request.
func (b *bidder) computeRemainingCost() uint64 {
	return subtract(b.reserve.DefenseCost, b.Cost+KeyedSpendCost)
}

// computeUrgentLimit returns the most to pay for meeting the deadline, or 0 while there is time.
func (b *bidder) computeUrgentLimit() chia.Mojos {
	if !b.isUrgent(b.market.TxHeight) {
		return 0
	}
	return min(b.MaxFee, b.ValueAtRisk, Sum(b.bid.Coins)+Sum(b.pool.free))
}

// computeUrgentFee believes any estimate, and after a missed block climbs so as to reach limit with
// finalAttempts left.
func (b *bidder) computeUrgentFee(limit chia.Mojos) chia.Mojos {
	fee, attemptCount := b.market.Price(b.cost()), b.countAttempts(b.market.TxHeight)
	if attemptCount <= finalAttempts {
		fee *= catchUpFactor
	}
	if b.missed {
		fee = max(fee, raiseToward(b.bid.Fee, limit, subtract(attemptCount+1, finalAttempts)))
	}
	return fee
}

// makeOffer brings the bid up to date with the coins that it has taken.
func (b *bidder) makeOffer() Offer {
	fee := b.computeFee(Sum(b.bid.Coins))
	offer := Offer{Sponsorship: b.sponsorRival()}
	if (len(b.Spends) > 0 || b.SplitsOnly) && fee+b.IncludedFee >= b.market.MinPrice(b.cost()) {
		offer.Own = new(b.buildPayment(fee, b.bid.Coins, true))
		b.bid.Fee = fee
	} else if offer.Sponsorship == nil {
		b.bid.Coins = b.bid.Coins[:b.keptCoinCount]
	}
	b.bid.LastHeight = b.market.TxHeight
	return offer
}

// buildPayment spends coins. includesRequest says that they join a bundle with the request's own spends.
func (b *bidder) buildPayment(fee chia.Mojos, coins []chia.Coin, includesRequest bool) Payment {
	payment := Payment{Fee: fee}
	for i, part := range splitFee(fee, coins) {
		spend := feeSpend{coin: coins[i], servedID: b.CoinID, fee: part, txHeight: b.market.TxHeight, changeCount: 1}
		if includesRequest {
			spend.closePayout = b.ClosePayout
		}
		if i == 0 {
			spend.changeCount = b.countChangeCoins(coins[i].Amount - part)
		}
		payment.Spends = append(payment.Spends, spend.build(b.reserve.Puzzle))
	}
	return payment
}

func (b *bidder) isUnderpaid(offer Offer) bool {
	if b.rival != nil {
		return offer.Sponsorship == nil && b.isRivalUnderpaid()
	}
	return offer.Own == nil || offer.Own.Fee+b.IncludedFee < b.market.Price(b.cost())
}

// computeRequiredReserve prices this request and the rest of the defense. It uses the bid's own
// rate only as far as the node's estimate or its mempool bears that out.
func (b *bidder) computeRequiredReserve() chia.Mojos {
	rate := b.rate * catchUpFactor
	if !b.inMempool || !b.missed {
		rate = min(rate, b.market.rate)
	} else if b.Deadline == 0 {
		rate = b.rate
	}
	price := subtract(priceAt(rate, b.Cost+KeyedSpendCost), b.IncludedFee)
	remainder := priceAt(min(rate, b.market.rate), b.computeRemainingCost())
	if b.isRivalUnderpaid() {
		price, remainder = max(price, b.priceRival(rate)), max(remainder, b.computeWithheldAmount())
	}
	return min(price, b.MaxFee) + remainder
}

package fees

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
)

const requestCost = 30_000_000

var reservePuzzle = puzzles.Keyed{Key: chia.NewSecretKey([32]byte{1}).Public()}

func newMarket(rate float64, txHeight uint32) Market {
	return Market{Schedule: NewSchedule(chia.Mainnet, rate), TxHeight: txHeight}
}

func newReserve(amounts ...chia.Mojos) Reserve {
	reserve := Reserve{Puzzle: reservePuzzle}
	slices.Sort(amounts)
	for i, amount := range slices.Backward(amounts) {
		reserve.Coins = append(reserve.Coins, chia.Coin{Parent: chia.Hash{byte(i)}, PuzzleHash: reservePuzzle.Hash(), Amount: amount})
	}
	return reserve
}

func newRequest(index int, terms Terms) Request {
	coin := chia.Coin{Parent: chia.Hash{'r', byte(index)}, Amount: 1}
	return Request{Terms: terms, CoinID: coin.ID(), Spends: []chia.CoinSpend{{Coin: coin}}, Cost: requestCost}
}

// newRivalItem spends request's coin in another way, beside a coin that is not ours.
func newRivalItem(request Request, cost uint64) chia.MempoolItem {
	spends := []chia.CoinSpend{{Coin: request.Spends[0].Coin, Solution: []byte{1}}, {Coin: chia.Coin{Parent: chia.Hash{'x'}}}}
	return chia.MempoolItem{Bundle: chia.SpendBundle{Spends: spends}, Cost: cost}
}

// drawMagnitude draws from low to high, uniformly in the logarithm.
func drawMagnitude(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func drawReserve(random *rand.Rand) Reserve {
	amounts := make([]chia.Mojos, 1+random.IntN(6))
	for i := range amounts {
		amounts[i] = chia.Mojos(drawMagnitude(random, 6e7, 3e10))
	}
	reserve := newReserve(amounts...)
	reserve.DefenseCost = uint64(drawMagnitude(random, 1e7, 1e9))
	return reserve
}

func drawTerms(random *rand.Rand) Terms {
	terms := Terms{MaxFee: chia.Mojos(drawMagnitude(random, 1e8, 1e12))}
	if random.IntN(2) == 0 {
		terms.Deadline, terms.ValueAtRisk = 30+random.Uint32N(30), terms.MaxFee
	}
	return terms
}

// measurePayment returns what a node would find that the fee spends of payment cost.
func measurePayment(t *testing.T, payment Payment) (spends []chia.CoinSpend, cost uint64) {
	for _, spend := range payment.Spends {
		spends = append(spends, spend.CoinSpend())
	}
	cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, spends...)
	require.NoError(t, err)
	require.Equal(t, payment.Fee, fee)
	require.LessOrEqual(t, cost, KeyedSpendCost*uint64(len(spends)))
	return spends, cost
}

// requireReplaces applies a node's rules. Fee spends have no height lock or expiry to compare.
func requireReplaces(t *testing.T, next, previous chia.MempoolItem, seed uint64) {
	for _, spend := range previous.Bundle.Spends {
		isKept := slices.ContainsFunc(next.Bundle.Spends, func(other chia.CoinSpend) bool { return other.Coin == spend.Coin })
		require.True(t, isKept, "seed %d", seed)
	}
	require.GreaterOrEqual(t, next.Fee, previous.Fee+MinIncrease, "seed %d", seed)
	require.Greater(t, float64(next.Fee)/float64(next.Cost), float64(previous.Fee)/float64(previous.Cost), "seed %d", seed)
}

// Several requests miss every block, while the estimate changes at random.
func TestBidsStayWithinTheirLimitsAndReplaceEachOther(t *testing.T) {
	t.Parallel()
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		reserve := drawReserve(random)
		requests := make([]Request, 1+random.IntN(3))
		for i := range requests {
			requests[i] = newRequest(i, drawTerms(random))
		}
		var bids map[chia.Hash]Bid
		mempool := map[chia.Hash][]chia.MempoolItem{}
		for txHeight := uint32(0); txHeight < 60; txHeight += 3 {
			market := newMarket(drawMagnitude(random, 1, 200), txHeight)
			market.Mempool = mempool
			allocation := Allocate(market, reserve, requests, bids)
			bids = allocation.Bids

			usedCoins := map[chia.Coin]bool{}
			for i, request := range requests {
				for _, coin := range bids[request.CoinID].Coins {
					require.False(t, usedCoins[coin], "seed %d: a coin is in two bids", seed)
					usedCoins[coin] = true
				}
				own, previous := allocation.Offers[i].Own, mempool[request.CoinID]
				if own == nil {
					require.Empty(t, previous, "seed %d: a bundle is no longer pushed", seed)
					continue
				}
				spends, cost := measurePayment(t, *own)
				item := chia.MempoolItem{Bundle: chia.SpendBundle{Spends: append(spends, request.Spends...)}, Fee: own.Fee, Cost: requestCost + cost}
				require.LessOrEqual(t, own.Fee, request.MaxFee, "seed %d", seed)
				require.GreaterOrEqual(t, own.Fee, market.MinPrice(item.Cost), "seed %d", seed)
				if len(previous) > 0 && (own.Fee != previous[0].Fee || len(item.Bundle.Spends) != len(previous[0].Bundle.Spends)) {
					requireReplaces(t, item, previous[0], seed)
				}
				mempool[request.CoinID] = []chia.MempoolItem{item}
			}
		}
	}
}

func TestSponsorshipsStayWithinTheirLimitsAndReplaceTheRival(t *testing.T) {
	t.Parallel()
	raiseCount := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		reserve, request := drawReserve(random), newRequest(0, drawTerms(random))
		rival := newRivalItem(request, uint64(drawMagnitude(random, 3e7, 1e9)))
		rival.Fee = chia.Mojos(random.Uint64N(3) * rival.Cost)
		var bids map[chia.Hash]Bid
		for item, txHeight := rival, uint32(0); txHeight < 60; txHeight += 3 {
			market := newMarket(drawMagnitude(random, 1, 200), txHeight)
			market.Mempool = map[chia.Hash][]chia.MempoolItem{request.CoinID: {item}}
			allocation := Allocate(market, reserve, []Request{request}, bids)
			bids = allocation.Bids
			sponsorship := allocation.Offers[0].Sponsorship
			if sponsorship == nil {
				continue
			}
			require.Len(t, sponsorship.Removed, len(item.Bundle.Spends)-len(rival.Bundle.Spends), "seed %d", seed)
			require.LessOrEqual(t, sponsorship.Fee, request.MaxFee, "seed %d", seed)
			spends, cost := measurePayment(t, sponsorship.Payment)
			next := chia.MempoolItem{
				Bundle: chia.SpendBundle{Spends: append(spends, rival.Bundle.Spends...)}, Fee: rival.Fee + sponsorship.Fee, Cost: rival.Cost + cost,
			}
			require.GreaterOrEqual(t, uint64(next.Fee), MinRate*next.Cost, "seed %d", seed)
			requireReplaces(t, next, item, seed)
			item, raiseCount = next, raiseCount+min(len(sponsorship.Removed), 1)
		}
	}
	require.Greater(t, raiseCount, 150)
}

func TestAFirstBidBoundsTheEstimateAndThenDoublesTowardIt(t *testing.T) {
	t.Parallel()
	reserve, request := newReserve(1e12), newRequest(0, Terms{MaxFee: 1e12})
	var bids map[chia.Hash]Bid
	for i, rate := range []float64{100, 200, 400, 700} {
		allocation := Allocate(newMarket(700, uint32(3*i)), reserve, []Request{request}, bids)
		bids = allocation.Bids
		require.Equal(t, priceAt(rate, requestCost+KeyedSpendCost), allocation.Offers[0].Own.Fee)
	}
}

func TestABidUsesItsShareUntilItIsUrgentAndThenTheWholeReserve(t *testing.T) {
	t.Parallel()
	reserve, request := newReserve(1e9, 1e9, 1e9, 1e9), newRequest(0, Terms{MaxFee: 1e12, ValueAtRisk: 1e12, Deadline: 192})
	reserve.DefenseCost = 10 * (requestCost + KeyedSpendCost)
	var bids map[chia.Hash]Bid
	for txHeight := uint32(0); txHeight <= 183; txHeight += 3 {
		bids = Allocate(newMarket(20, txHeight), reserve, []Request{request}, bids).Bids
		if txHeight < 96 {
			require.Equal(t, chia.Mojos(4e8), bids[request.CoinID].Fee)
		}
	}
	require.Equal(t, Sum(reserve.Coins), bids[request.CoinID].Fee)
}

func TestAnExclusiveRequestPaysForNoOtherOutcome(t *testing.T) {
	t.Parallel()
	for _, exclusive := range []bool{false, true} {
		request, market := newRequest(0, Terms{MaxFee: 1e12, Exclusive: exclusive}), newMarket(0, 0)
		market.Mempool = map[chia.Hash][]chia.MempoolItem{request.CoinID: {newRivalItem(request, requestCost)}}
		offer := Allocate(market, newReserve(1e10), []Request{request}, nil).Offers[0]
		require.NotNil(t, offer.Own)
		require.Equal(t, exclusive, offer.Sponsorship == nil)
	}
}

func TestAnOrdinaryRivalIsPaidTheLowestFeeBeyondItsShare(t *testing.T) {
	t.Parallel()
	reserve, request, market := newReserve(1e9), newRequest(0, Terms{MaxFee: 1e12}), newMarket(0, 0)
	reserve.DefenseCost = 1e9
	market.Mempool = map[chia.Hash][]chia.MempoolItem{request.CoinID: {newRivalItem(request, requestCost)}}
	require.NotNil(t, Allocate(market, reserve, []Request{request}, nil).Offers[0].Sponsorship)
}

// Bundles with the same unsigned spend do not conflict, so the mempool can hold several rivals.
func TestTheRivalThatHasOurFeeIsTheOneRaised(t *testing.T) {
	t.Parallel()
	reserve, request, market := newReserve(1e10), newRequest(0, Terms{MaxFee: 1e12}), newMarket(0, 0)
	sponsored, other := newRivalItem(request, requestCost), newRivalItem(request, requestCost)
	market.Mempool = map[chia.Hash][]chia.MempoolItem{request.CoinID: {sponsored}}
	first := Allocate(market, reserve, []Request{request}, nil)
	spends, cost := measurePayment(t, first.Offers[0].Sponsorship.Payment)
	sponsored.Bundle.Spends, sponsored.Cost = append(sponsored.Bundle.Spends, spends...), requestCost+cost
	sponsored.Fee = first.Offers[0].Sponsorship.Fee

	market.TxHeight, market.Mempool[request.CoinID] = 3, []chia.MempoolItem{sponsored, other}
	require.Len(t, Allocate(market, reserve, []Request{request}, first.Bids).Offers[0].Sponsorship.Removed, 1)
}

func TestSweepsPayOutEveryCoinAndReplaceEachOther(t *testing.T) {
	t.Parallel()
	payout := chia.Hash{'p'}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 2))
		reserve := drawReserve(random)
		var bid Bid
		for txHeight := uint32(0); txHeight < 30; txHeight += 3 {
			market := newMarket(drawMagnitude(random, 1, 200), txHeight)
			sweep := PlanSweep(market, reserve, payout, 0, bid)
			spends, cost := measurePayment(t, Payment{Fee: sweep.Bid.Fee, Spends: sweep.Spends})
			require.Len(t, spends, len(reserve.Coins))
			require.GreaterOrEqual(t, sweep.Bid.Fee, market.MinPrice(cost))
			require.LessOrEqual(t, sweep.Bid.Fee, max(Sum(reserve.Coins)/2, market.MinPrice(costOfCoins(reserve.Coins))))
			require.True(t, sweep.Bid.Fee == bid.Fee || sweep.Bid.Fee >= bid.Fee+MinIncrease, "seed %d", seed)
			for _, spend := range sweep.Spends {
				conditions, _ := spend.Solution.Items()
				puzzleHash, _, _ := chia.ParseCreateCoin(conditions[0])
				require.Equal(t, payout, puzzleHash)
			}
			bid = sweep.Bid
		}
	}
}

func TestSplitFeeAddsUpAndFitsEachCoin(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		coins := make([]chia.Coin, 1+random.IntN(6))
		for i := range coins {
			coins[i].Amount = chia.Mojos(drawMagnitude(random, 0.5, 1e18))
		}
		fee := min(Sum(coins), chia.Mojos(random.Uint64N(uint64(Sum(coins))/4*5+1)))
		var total chia.Mojos
		for i, part := range splitFee(fee, coins) {
			require.LessOrEqual(t, part, coins[i].Amount)
			total += part
		}
		require.Equal(t, fee, total)
	}
}

func TestScheduleHasAFloorOnlyUnderMainnetRules(t *testing.T) {
	t.Parallel()
	for _, estimate := range []float64{0, 4, -1, math.NaN()} {
		require.Equal(t, chia.Mojos(65e6), NewSchedule(chia.Mainnet, estimate).Price(1e7))
	}
	require.Equal(t, chia.Mojos(156e6), NewSchedule(chia.Mainnet, 12).Price(1e7))
	require.Zero(t, NewSchedule(chia.Simulator, 0).Price(1e7))
}

func TestTheDefaultReserveCoversFourTimesTheRateAndOnePercent(t *testing.T) {
	t.Parallel()
	schedule := NewSchedule(chia.Mainnet, 10)
	require.GreaterOrEqual(t, schedule.DefaultReserve(1e9, 5e8), NewSchedule(chia.Mainnet, 40).Price(v2Costs.Exit()+5e8))
	require.Equal(t, chia.Mojos(1e12), schedule.DefaultReserve(1e14, 5e8))
}

// Whatever is parsed is signed again, so it must pay only its fee. It must keep the rest under our
// key, or else send it to our payout address and be valid only beside the close.
func FuzzParseFeeSpend(f *testing.F) {
	coin, servedID, payout := newReserve(1e9).Coins[0], chia.Hash{'s'}, chia.Hash{'p'}
	for _, fee := range []chia.Mojos{0, 1e8, coin.Amount} {
		f.Add(feeSpend{coin: coin, servedID: servedID, fee: fee, txHeight: 7, changeCount: 3}.build(reservePuzzle).Solution.Bytes())
		f.Add(feeSpend{coin: coin, servedID: servedID, fee: fee, changeCount: 1, closePayout: &payout}.build(reservePuzzle).Solution.Bytes())
	}
	f.Add(feeSpend{coin: coin, servedID: chia.Hash{'o'}, fee: 1, changeCount: 1}.build(reservePuzzle).Solution.Bytes())
	f.Add(clvm.List(chia.ReserveFee(1), chia.AssertConcurrentSpend(servedID), heightRemark(7), chia.CreateCoin(payout, coin.Amount-1)).Bytes())
	f.Fuzz(func(t *testing.T, solution []byte) {
		parsed, ok := parseFeeSpend(chia.CoinSpend{Coin: coin, Solution: solution}, reservePuzzle, Request{CoinID: servedID, ClosePayout: &payout})
		if !ok {
			return
		}
		spend := parsed.build(reservePuzzle)
		require.Equal(t, solution, spend.Solution.Bytes())
		cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, spend.CoinSpend())
		require.NoError(t, err)
		require.Equal(t, parsed.fee, fee)
		require.LessOrEqual(t, cost, KeyedSpendCost+SplitCoinCost*uint64(parsed.changeCount-1))

		conditions, _ := spend.Solution.Items()
		changePuzzleHash := payout
		if conditions[1].Hash() != puzzles.AssertClose(servedID).Hash() {
			require.Equal(t, chia.AssertConcurrentSpend(servedID).Bytes(), conditions[1].Bytes())
			changePuzzleHash = coin.PuzzleHash
		}
		for _, condition := range conditions {
			if puzzleHash, _, ok := chia.ParseCreateCoin(condition); ok {
				require.Equal(t, changePuzzleHash, puzzleHash)
			}
		}
	})
}

// The change of a close's fee spend leaves the reserve, so a rival unroll must not be given that form.
func TestARivalOfTheCloseIsPaidForWithoutEmptyingTheReserve(t *testing.T) {
	request := newRequest(0, Terms{MaxFee: 1e12})
	request.ClosePayout = &chia.Hash{'p'}
	market := newMarket(0, 1)
	market.Mempool = map[chia.Hash][]chia.MempoolItem{request.CoinID: {newRivalItem(request, requestCost)}}
	offer := Allocate(market, newReserve(1e10), []Request{request}, nil).Offers[0]
	for expected, payment := range map[chia.Hash]Payment{*request.ClosePayout: *offer.Own, reservePuzzle.Hash(): offer.Sponsorship.Payment} {
		conditions, _ := payment.Spends[0].Solution.Items()
		puzzleHash, _, _ := chia.ParseCreateCoin(conditions[feeConditionCount])
		require.Equal(t, expected, puzzleHash)
	}
}

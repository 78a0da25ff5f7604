package wallet

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
)

var dustCount = flag.Int("dust", 3000, "the number of dust coins that the tests send to a wallet")

// A builtinFixture is a built-in wallet on a meteredChain with mainnet rules.
type builtinFixture struct {
	*meteredChain
	builtin *Builtin
	network chia.Network
	log     TransferLog
}

func newBuiltin(source chain.Source) *Builtin {
	return NewBuiltin(chia.NewSecretKey(seed).Public(), func() ([32]byte, error) { return seed, nil }, source)
}

func startBuiltinFixture(t *testing.T, options sim.Options) *builtinFixture {
	options.Rules = sim.MainnetRules
	f := &builtinFixture{meteredChain: startMeteredChainWith(t, options)}
	f.builtin = newBuiltin(f.client)
	var err error
	f.network, err = f.builtin.Network(t.Context())
	require.NoError(t, err)
	return f
}

// farmTransactionBlock farms three blocks, of which one carries transactions under mainnet rules.
func (f *builtinFixture) farmTransactionBlock() { require.NoError(f.t, f.Farm(3)) }

// depositCoins creates coins of firstAmount, firstAmount+1 and so on, up to 2,000 in a block.
func (f *builtinFixture) depositCoins(coinCount int, firstAmount chia.Mojos) {
	const coinsPerBlock = 2000
	for start := 0; start < coinCount; start += coinsPerBlock {
		require.NoError(f.t, f.Faucet(f.t.Context(), rpc.FaucetRequest{Address: f.network.Address(chaintest.OpenPuzzleHash), Amount: sim.MaxGrant}))
		f.farmTransactionBlock()
		records, err := f.CoinsByPuzzleHash(f.t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
		require.NoError(f.t, err)
		var conditions []*clvm.Node
		for index := range min(coinsPerBlock, coinCount-start) {
			conditions = append(conditions, chia.CreateCoin(f.builtin.puzzleHash, firstAmount+chia.Mojos(index)))
		}
		f.confirmBundle(chaintest.Spend(records[len(records)-1].Coin, conditions...))
	}
}

func (f *builtinFixture) confirmBundle(bundle chia.SpendBundle) {
	result, err := f.Push(f.t.Context(), bundle)
	require.NoError(f.t, err)
	require.Equal(f.t, chain.PushResult{Status: chain.Accepted}, result)
	f.farmTransactionBlock()
	require.False(f.t, f.HasPendingTransactions(), "the bundle pays too little for a block")
}

// readBlock does what a player does at each block.
func (f *builtinFixture) readBlock() *Coins {
	coins, peak, err := f.builtin.readCoins(f.t.Context())
	require.NoError(f.t, err)
	f.log, err = f.builtin.UpdateTransfers(f.t.Context(), f.log, coins, peak.Height)
	require.NoError(f.t, err)
	return coins
}

// quote takes an amount of zero as all.
func (f *builtinFixture) quote(amount chia.Mojos) Quote {
	coins := f.readBlock()
	quote, err := f.builtin.QuoteWithdrawal(coins, WithdrawalRequest{
		PuzzleHash: payee, Amount: amount, All: amount == 0, Limit: coins.Balance(), Schedule: fees.NewSchedule(f.network, 0), Height: f.readPeak().Height,
	})
	require.NoError(f.t, err)
	return quote
}

func (f *builtinFixture) sign(quote Quote) Withdrawal {
	withdrawal, err := f.builtin.SignWithdrawal(f.t.Context(), quote, f.network, seed)
	require.NoError(f.t, err)
	return withdrawal
}

func (f *builtinFixture) readPeak() chain.Peak {
	peak, err := f.Peak(f.t.Context())
	require.NoError(f.t, err)
	return peak
}

func (f *builtinFixture) sumUnspent(puzzleHash chia.Hash) chia.Mojos {
	records, err := f.CoinsByPuzzleHash(f.t.Context(), []chia.Hash{puzzleHash})
	require.NoError(f.t, err)
	return chain.SumUnspent(records)
}

func TestWithdrawalPaysForItsRealCost(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(MaxWithdrawalInputs+50, 1e9)
	schedule := fees.NewSchedule(f.network, 0)
	var expectedReceived chia.Mojos
	for _, test := range []struct {
		amount     chia.Mojos
		inputCount int
	}{{1, 1}, {1e9, 2}, {2e10, 21}, {0, MaxWithdrawalInputs}, {0, 29}} {
		quote, balanceBefore := f.quote(test.amount), f.readBlock().Balance()
		bundle := *f.sign(quote).Bundle
		t.Logf("%d inputs: a fee of %d mojos", len(quote.Inputs), quote.Fee)
		cost, fee, err := chia.CostAndFee(chia.MaxBundleCost, bundle.Spends...)
		require.NoError(t, err)
		require.Len(t, bundle.Spends, test.inputCount)
		require.Equal(t, [2]chia.Mojos{schedule.Price(cost), fee}, [2]chia.Mojos{quote.Fee, quote.Fee})
		f.confirmBundle(bundle)
		expectedReceived += quote.Amount
		require.Equal(t, expectedReceived, f.sumUnspent(payee))
		require.Equal(t, balanceBefore-quote.Amount-quote.Fee, f.readBlock().Balance())
		require.Equal(t, quote.ID(), f.log.Transfers[0].ID)
	}
	require.Zero(t, f.sumUnspent(f.builtin.puzzleHash))
}

func TestChangeThatWouldBeDustIsQuotedAsFee(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(1, 1e9)
	quote := f.quote(f.quote(0).Amount - 1000)
	require.Zero(t, quote.Change)
	require.EqualValues(t, 1e9, quote.Amount+quote.Fee)
}

func TestWatchOnlyWalletSignsNothing(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(1, 1e9)
	f.builtin = NewBuiltin(f.builtin.puzzle.Key, func() ([32]byte, error) { return [32]byte{}, errors.New("no key") }, f.client)
	require.EqualValues(t, 1e9, f.readBlock().Balance())
	_, err := f.builtin.Pay(t.Context(), request(1, 0))
	require.ErrorIs(t, err, ErrLocked)
	require.ErrorIs(t, err, chain.ErrNotPaid)
	_, err = f.builtin.SignWithdrawal(t.Context(), f.quote(1), f.network, [32]byte{9})
	require.ErrorContains(t, err, "the spending key is not that of")
}

// emptySource omits every coin.
type emptySource struct{ chain.Source }

func (emptySource) CoinsByID(context.Context, []chia.Hash) ([]chia.CoinRecord, error) {
	return nil, nil
}

func TestWithdrawalFailsOnlyOnEvidence(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(1, 1e9)
	withdrawal, rival := f.sign(f.quote(1e8)), f.sign(f.quote(2e8))
	advance := func(source chain.Source) Withdrawal {
		next, err := withdrawal.Advance(t.Context(), source, f.readPeak())
		require.NoError(t, err)
		return next
	}
	f.confirmBundle(*rival.Bundle)
	require.Contains(t, advance(f.client).Problem, "DOUBLE_SPEND")
	require.NoError(t, f.Farm(withdrawalLifetime))
	require.True(t, advance(f.client).IsOpen(), "a reorg could still include it")
	require.NoError(t, f.Farm(engine.FinalityDepth))
	require.True(t, advance(emptySource{f.client}).IsOpen())
	require.True(t, advance(f.client).HasFailed())
}

// An omittingSource leaves one coin out of its lookups by ID.
type omittingSource struct {
	chain.Source
	omittedID chia.Hash
}

func (s omittingSource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	records, err := s.Source.CoinsByID(ctx, ids)
	return slices.DeleteFunc(records, func(record chia.CoinRecord) bool { return record.ID() == s.omittedID }), err
}

func TestSentWithdrawalIsNotFailedByAnOmittedOutput(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(1, 1e9)
	withdrawal := f.sign(f.quote(1e8))
	f.confirmBundle(*withdrawal.Bundle)
	require.NoError(t, f.Farm(withdrawalLifetime+engine.FinalityDepth+3))
	next, err := withdrawal.Advance(t.Context(), omittingSource{f.client, withdrawal.Output.ID()}, f.readPeak())
	require.NoError(t, err)
	require.False(t, next.HasFailed(), next.Problem)
	require.False(t, next.IsOpen())
}

// A blockWork is what reading a block has taken.
type blockWork struct{ callCount, byteCount int64 }

func (f *builtinFixture) measureBlock() (work blockWork) {
	f.farmTransactionBlock()
	calls, bytes := f.callCount.Load(), f.replyBytes.Load()
	f.readBlock()
	work.callCount, work.byteCount = f.callCount.Load()-calls, f.replyBytes.Load()-bytes
	return work
}

// Run it with -dust 200000 for a flood.
func TestWorkForABlockDoesNotGrowWithHistoryOrDust(t *testing.T) {
	for _, shape := range []sim.Shape{sim.ChiaShape, sim.CoinsetShape} {
		t.Run(shape.String(), func(t *testing.T) {
			// The limit makes the node refuse one lookup of all the dust, as a reply that is too large would.
			limits := sim.Limits{MaxBundleCost: chia.MaxBundleCost, MaxRunCost: chia.MaxBundleCost, MaxLookupCoins: uint64(max(2500, *dustCount/4)), MaxBytes: 1 << 40}
			f := startBuiltinFixture(t, sim.Options{Shape: shape, Limits: limits})
			measureWork := func() (idle, payment blockWork) {
				f.readBlock()
				require.NoError(t, f.Farm(2*engine.FinalityDepth))
				before := f.readBlock()
				idle = f.measureBlock()
				require.Same(t, before, f.builtin.Coins(), "an idle block rebuilt the coin set")
				_, err := f.Push(t.Context(), *f.sign(f.quote(1e8)).Bundle)
				require.NoError(t, err)
				return idle, f.measureBlock()
			}
			f.depositCoins(maxRescannedCoins+1, 1e12)
			expectedIdle, expectedPayment := measureWork()

			f.depositCoins(*dustCount, 1)
			f.depositCoins(2*MaxTransfers, 1e9)
			for range 20 {
				f.confirmBundle(*f.sign(f.quote(1e8)).Bundle)
			}
			idle, payment := measureWork()
			t.Logf("with %d dust coins: idle block %+v, payment %+v; without: %+v, %+v", *dustCount, idle, payment, expectedIdle, expectedPayment)
			for actual, expected := range map[blockWork]blockWork{idle: expectedIdle, payment: expectedPayment} {
				require.Equal(t, expected.callCount, actual.callCount)
				require.InDelta(t, expected.byteCount, actual.byteCount, 64) // heights have more digits
			}

			// A reorg reads only the replaced blocks again.
			require.NoError(t, f.Reorg(6, 1))
			require.Less(t, f.measureBlock().byteCount, 2*payment.byteCount)

			// A new wallet finds the same money, and keeps no dust.
			expectedCoins, expectedLog := f.readBlock(), f.log
			f.builtin, f.log = newBuiltin(f.client), TransferLog{}
			require.Equal(t, expectedCoins.records, f.readBlock().records)
			require.Equal(t, expectedLog.Transfers, f.log.Transfers[:MaxTransfers-1], "the reorg has removed one")
			require.Len(t, expectedCoins.unspent, maxRescannedCoins+1+2*MaxTransfers)
			require.Len(t, f.log.Transfers, MaxTransfers)
		})
	}
}

func TestTransfersFollowReorgs(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(2*maxRescannedCoins, 1e10)
	require.NoError(t, f.Farm(20))
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		switch random.IntN(3) {
		case 0:
			f.depositCoins(1, 1e9)
		case 1:
			f.confirmBundle(*f.sign(f.quote(1 + random.N[chia.Mojos](2e10))).Bundle)
		case 2:
			require.NoError(t, f.Reorg(1+random.Uint32N(6), 1))
		}
		balance := f.readBlock().Balance()
		require.Equal(t, f.sumUnspent(f.builtin.puzzleHash), balance)
		for _, transfer := range f.log.Transfers {
			if transfer.Kind == DepositTransfer {
				balance -= transfer.Amount
			} else {
				balance += transfer.Amount + transfer.Fee
			}
		}
		require.Zero(t, balance)
	}
}

// omitCoinsByPuzzleHash has the node answer every lookup by puzzle hash with no coins.
func (f *builtinFixture) omitCoinsByPuzzleHash() {
	f.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		isLookup := r.URL.Path == "/"+string(rpc.GetCoinsByPuzzles)
		if isLookup {
			_, _ = w.Write([]byte(`{"success":true,"coin_records":[]}`))
		}
		return isLookup
	}))
}

func TestEmptyLookupIsNotAnEmptyWallet(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(1, 1e10)
	require.NoError(t, f.Farm(engine.FinalityDepth))
	f.readBlock()
	f.omitCoinsByPuzzleHash()
	_, err := f.builtin.Balance(t.Context())
	require.ErrorIs(t, err, errHistoryOmitted)
	f.intercept.Store(nil)
	require.EqualValues(t, 1e10, f.readBlock().Balance())
}

func TestDepositIsFoundAfterALaggingLookup(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{})
	f.depositCoins(2*maxRescannedCoins, 1e10)
	expectedBalance := f.readBlock().Balance() + 1e9
	f.depositCoins(1, 1e9)
	f.omitCoinsByPuzzleHash()
	require.NoError(t, f.Farm(2*engine.FinalityDepth))
	require.Less(t, f.readBlock().Balance(), expectedBalance)
	f.intercept.Store(nil)
	f.farmTransactionBlock()
	require.Equal(t, expectedBalance, f.readBlock().Balance())
}

func FuzzClassifyIncoming(f *testing.F) {
	builtin := newBuiltin(sim.New(chia.Hash{1}))
	spend := builtin.buildWithdrawalSpends(Quote{Inputs: []chia.Coin{{}}, Amount: 1, Fee: 7}, 9)[0].CoinSpend()
	require.Equal(f, DepositTransfer, classifyIncoming(spend), "a withdrawal from another built-in wallet")
	f.Add([]byte(spend.Puzzle), []byte(spend.Solution))
	f.Fuzz(func(t *testing.T, puzzle, solution []byte) {
		require.Contains(t, []TransferKind{DepositTransfer, PayoutTransfer}, classifyIncoming(chia.CoinSpend{Puzzle: puzzle, Solution: solution}))
	})
}

func TestLongScanOutlastsARateLimit(t *testing.T) {
	f := startBuiltinFixture(t, sim.Options{Shape: sim.CoinsetShape})
	f.depositCoins(10, 1e9)
	var pageCount atomic.Int64
	f.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		isLimited := r.URL.Path == "/"+string(rpc.GetCoinsByPuzzles) && pageCount.Add(1) == 3
		if isLimited {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return isLimited
	}))
	require.Len(t, f.readBlock().unspent, 10)
	require.EqualValues(t, 5+1, pageCount.Load(), "only the refused page is requested again")
}

type relabeledSource struct {
	chain.Source
	network chia.Network
}

func (s relabeledSource) Network(context.Context) (chia.Network, error) { return s.network, nil }

func TestMainnetSigningDataIsRefusedUnderAnotherName(t *testing.T) {
	source := relabeledSource{sim.New(chia.Hash{1}), chia.Mainnet}
	_, err := newBuiltin(source).Network(t.Context())
	require.NoError(t, err)
	source.network.Name, source.network.Prefix, source.network.Genesis = "testnet11", "txch", chia.Hash{1}
	_, err = newBuiltin(source).Pay(t.Context(), request(1, 0))
	require.ErrorContains(t, err, "gives the signing data of mainnet")
}

package dispute_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/dispute"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

const (
	timeout             = 192
	balance  chia.Mojos = 1e12
	us, peer            = 0, 1
)

var players = [2]puzzles.Player{{Payout: chia.Hash{'u'}}, {Payout: chia.Hash{'p'}}}

// A fixture is a channel and a snapshot that is written by hand. No spend in it is run.
type fixture struct {
	chia.Snapshot
	channel dispute.Channel
	coin    chia.Coin
}

// newFixture has a channel at state 5, which was funded at height 0.
func newFixture() *fixture {
	f := &fixture{channel: dispute.Channel{
		Puzzle: puzzles.Channel{Amount: 2 * balance, Timeout: timeout, Players: players}, Side: us,
		MaxPayout: balance, Reserve: 1e10, Fees: fees.NewSchedule(chia.Mainnet, 0), ConfirmationDepth: 6,
	}}
	f.channel.PeerSignedState.State = newState(5, balance)
	f.coin = f.channel.Puzzle.Output().ChildOf(chia.Coin{})
	f.Coins, f.Solutions = map[chia.Hash]chia.CoinRecord{f.coin.ID(): {Coin: f.coin}}, map[chia.Hash]chia.Program{}
	return f
}

func newState(sequence uint64, ours chia.Mojos) puzzles.State {
	return puzzles.State{Sequence: sequence, Outputs: []puzzles.Output{
		{PuzzleHash: players[us].Payout, Amount: ours}, {PuzzleHash: players[peer].Payout, Amount: 2*balance - ours},
	}}
}

func (f *fixture) addBlocks(count uint32) {
	f.Height += count
	f.TxHeight = f.Height
}

// confirmSpend adds a block with spend, and returns the last coin that it creates.
func (f *fixture) confirmSpend(spend puzzles.Spend, outputs ...puzzles.Output) (child chia.Coin) {
	f.addBlocks(1)
	id := spend.Coin.ID()
	f.Coins[id] = chia.CoinRecord{Coin: spend.Coin, Confirmed: f.Coins[id].Confirmed, Spent: f.Height}
	f.Solutions[id] = spend.Solution.Bytes()
	for _, output := range outputs {
		child = output.ChildOf(spend.Coin)
		f.Coins[child.ID()] = chia.CoinRecord{Coin: child, Confirmed: f.Height}
	}
	return child
}

func (f *fixture) publishState(publisher int, state puzzles.State) (puzzles.Unroll, chia.Coin) {
	unroll := puzzles.Unroll{Channel: f.channel.Puzzle, Publisher: publisher, State: state}
	return unroll, f.confirmSpend(f.channel.Puzzle.Unroll(f.coin, publisher, puzzles.SignedState{State: state}), unroll.Output())
}

func (f *fixture) landState(state puzzles.State) chia.Coin {
	unroll, coin := f.publishState(peer, state)
	f.addBlocks(timeout)
	return f.confirmSpend(unroll.Finish(coin), state.Outputs...)
}

// landGame puts the opening of a game of Steps on chain, and returns its coin.
func (f *fixture) landGame(t *testing.T, seat referee.Seat, stake chia.Mojos) chia.Coin {
	terms := referee.Terms{Stake: stake, Timeout: timeout}
	starts, err := enginetest.Steps{}.InitialStates(terms)
	require.NoError(t, err)
	coin := puzzles.Referee{Timeout: timeout, Validator: enginetest.Steps{}.Validator(), Mover: players[seat], Waiter: players[1-seat]}
	game := dispute.Game{Rules: enginetest.Steps{}, Opening: referee.NewInitialPosition(coin, starts[0]), Hand: referee.GameState{Terms: terms, Seat: seat}}
	f.channel.Games = []dispute.Game{game}
	state := newState(5, balance)
	state.Outputs[us].Amount, state.Outputs[peer].Amount = balance-stake, balance-stake
	state.Outputs = append(state.Outputs, game.Opening.Coin.Output())
	return f.landState(state)
}

func (f *fixture) tryPlan() (dispute.Plan, error) {
	return dispute.MakePlan(dispute.NewChain(&f.Snapshot), f.channel, f.Coins[f.coin.ID()])
}

func (f *fixture) makePlan(t *testing.T) dispute.Plan {
	plan, err := f.tryPlan()
	require.NoError(t, err)
	return plan
}

func (f *fixture) requireSpend(t *testing.T, purpose dispute.Purpose) dispute.Spend {
	spends := f.makePlan(t).Spends
	require.Len(t, spends, 1)
	require.Equal(t, purpose, spends[0].Purpose)
	return spends[0]
}

func TestAChannelIsOpenOnlyWhenItsFundingIsDeep(t *testing.T) {
	f := newFixture()
	f.addBlocks(5)
	require.Equal(t, dispute.StageConfirming, f.makePlan(t).Stage)
	f.addBlocks(1)
	require.Equal(t, dispute.StageOpen, f.makePlan(t).Stage)
}

func TestAnAgreedCloseStillBudgetsForAPreempt(t *testing.T) {
	f := newFixture()
	f.channel.Exit = dispute.ExitClose
	require.Equal(t, balance+f.channel.Reserve, f.requireSpend(t, dispute.PurposeClose).MaxFee)
	require.GreaterOrEqual(t, f.makePlan(t).DefenseCost, f.channel.Fees.Costs().Close+f.channel.Fees.Costs().Finish)
}

func TestAnOldStateIsPreemptedForWhatItWouldCost(t *testing.T) {
	f := newFixture()
	f.publishState(peer, newState(4, balance-7))
	expected := fees.Terms{MaxFee: balance + f.channel.Reserve, StartHeight: 1, Deadline: 1 + timeout, ValueAtRisk: 7, Exclusive: true}
	require.Equal(t, expected, f.requireSpend(t, dispute.PurposePreempt).Terms)
	f.addBlocks(2 * timeout)
	require.False(t, f.requireSpend(t, dispute.PurposePreempt).Exclusive)
}

func TestAnyOtherUnrollIsFinishedWhenItMatures(t *testing.T) {
	for publisher, sequence := range map[int]uint64{us: 4, peer: 5} {
		f := newFixture()
		f.publishState(publisher, newState(sequence, balance))
		f.addBlocks(timeout - 1)
		require.Empty(t, f.makePlan(t).Spends)
		f.addBlocks(1)
		f.requireSpend(t, dispute.PurposeFinish)
	}
}

func TestAStateIsStaleFromTwoBehind(t *testing.T) {
	for sequence, expected := range map[uint64]dispute.Stage{3: dispute.StageStale, 4: dispute.StageUnrolled, 6: dispute.StageUnrolled} {
		f := newFixture()
		f.landState(newState(sequence, 9))
		plan := f.makePlan(t)
		require.Equal(t, expected, plan.Stage)
		require.Equal(t, chia.Mojos(9), plan.Payout)
	}
}

func TestAMoveWaitsForThePlayerAndThenForDepth(t *testing.T) {
	f := newFixture()
	f.landGame(t, referee.A, 1e10)
	plan := f.makePlan(t)
	require.Equal(t, dispute.Wait{What: dispute.AwaitOurMove, Until: f.Height + timeout}, plan.Wait)
	require.Equal(t, 1, plan.IdleGameCount)

	f.channel.Games[0].Hand.Choice = []byte("step")
	f.addBlocks(5)
	require.Equal(t, dispute.AwaitDepth, f.makePlan(t).Wait.What)
	f.addBlocks(1)
	require.Equal(t, chia.Mojos(2e10), f.requireSpend(t, dispute.PurposeMove).MaxFee)
	require.Len(t, f.makePlan(t).Games[0].NewAnswers, 1)
	require.Nil(t, f.channel.Games[0].Answers, "MakePlan changes none of its arguments")
}

func TestAnIllegalMoveIsSlashed(t *testing.T) {
	f := newFixture()
	coin := f.landGame(t, referee.B, 1e10)
	puzzle, claim := f.channel.Games[0].Opening.Coin, puzzles.Claim{Move: []byte("bad")}
	f.confirmSpend(puzzle.Move(coin, claim), puzzle.Next(claim).Output())
	require.Equal(t, coin.Amount, f.requireSpend(t, dispute.PurposeSlash).ValueAtRisk)
}

func TestAShareIsClaimedOnlyIfItExceedsTheLowestFee(t *testing.T) {
	lowestFee := fees.NewSchedule(chia.Mainnet, 0).MinPrice(fees.Schedule{}.Costs().Move)
	f := newFixture()
	f.landGame(t, referee.B, lowestFee/2)
	f.addBlocks(timeout)
	plan := f.makePlan(t)
	require.True(t, plan.Resolved)
	require.Empty(t, plan.Spends)
	require.Equal(t, lowestFee, plan.Unclaimed)

	f = newFixture()
	f.channel.Fees = fees.NewSchedule(chia.Mainnet, 1e6)
	coin := f.landGame(t, referee.B, lowestFee/2+1)
	f.addBlocks(timeout)
	require.Equal(t, coin.Amount, f.requireSpend(t, dispute.PurposeTimeout).MaxFee)
	f.addBlocks(timeout)
	require.Equal(t, coin.Amount+f.channel.Reserve, f.requireSpend(t, dispute.PurposeTimeout).MaxFee)
}

func TestTheCoinOfAnUnknownGameIsReported(t *testing.T) {
	f := newFixture()
	coin := f.landGame(t, referee.A, 1e10)
	game := f.channel.Games[0]
	f.channel.Games = nil
	require.Equal(t, []chia.Coin{coin}, f.makePlan(t).UnknownGameCoins)
	found, ok := game.FindCoin([]chia.Coin{{Amount: coin.Amount}, coin})
	require.True(t, ok)
	require.Equal(t, coin, found)
}

func TestOmittingAnyDescendantIsAnError(t *testing.T) {
	f := newFixture()
	coin := f.landGame(t, referee.B, 1e10)
	f.confirmSpend(f.channel.Games[0].Opening.Coin.TimeOut(coin), puzzles.Output{PuzzleHash: players[us].Payout, Amount: coin.Amount})
	require.Equal(t, balance+1e10, f.makePlan(t).Payout)
	for id, record := range maps.Clone(f.Coins) {
		if record.Coin != f.coin {
			delete(f.Coins, id)
			_, err := f.tryPlan()
			require.ErrorIs(t, err, dispute.ErrCoinMissing)
			f.Coins[id] = record
		}
	}
}

func TestAFundingIsVoidOnlyOnPositiveEvidence(t *testing.T) {
	const expiry = 15
	ours, other := clvm.List(clvm.Uint(1)).Bytes(), clvm.List(clvm.Uint(2)).Bytes()
	inputs := []dispute.FundingInput{{CoinID: chia.Hash{1}, Solution: ours}, {CoinID: chia.Hash{2}, Solution: ours}}
	unspent, spent := chia.CoinRecord{}, chia.CoinRecord{Spent: 3}
	for name, test := range map[string]struct {
		record   *chia.CoinRecord
		solution chia.Program
		txHeight uint32
		expected dispute.FundingState
	}{
		"no input":              {nil, nil, 1000, dispute.FundingUnexplained},
		"unspent in time":       {&unspent, nil, expiry - 1, dispute.FundingPending},
		"unspent after expiry":  {&unspent, nil, expiry, dispute.FundingVoid},
		"spent elsewhere":       {&spent, other, 3, dispute.FundingVoid},
		"spent by the funding":  {&spent, ours, 1000, dispute.FundingUnexplained},
		"spent in unknown ways": {&spent, nil, 1000, dispute.FundingUnexplained},
	} {
		for _, input := range inputs {
			snapshot := chia.Snapshot{TxHeight: test.txHeight, Solutions: map[chia.Hash]chia.Program{input.CoinID: test.solution}}
			if test.record != nil {
				snapshot.Coins = map[chia.Hash]chia.CoinRecord{input.CoinID: *test.record}
			}
			require.Equal(t, test.expected, dispute.CheckFunding(dispute.NewChain(&snapshot), inputs, expiry), name)
		}
	}
}

func TestScanKeyCoinsSeparatesDepositsChangeAndFees(t *testing.T) {
	f, key := newFixture(), puzzles.Keyed{}
	deposit := chia.Coin{PuzzleHash: key.Hash(), Amount: 100}
	spend := key.Spend(deposit, chia.CreateCoin(key.Hash(), 70))
	change := f.confirmSpend(spend, puzzles.Output{PuzzleHash: key.Hash(), Amount: 70})
	coins, err := dispute.ScanKeyCoins(dispute.NewChain(&f.Snapshot), key.Hash())
	require.NoError(t, err)
	require.Equal(t, dispute.KeyCoins{Unspent: []chia.Coin{change}, Deposits: []chia.Coin{deposit}, Outflow: 30, LastSpendHeight: 1}, coins)

	delete(f.Coins, change.ID())
	_, err = dispute.ScanKeyCoins(dispute.NewChain(&f.Snapshot), key.Hash())
	require.ErrorIs(t, err, dispute.ErrCoinMissing)
}

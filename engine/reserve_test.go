package engine_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/cheat"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/krunk"
	"hotpotato/games/spacepoker"
)

// playOnChain calls decide whenever a player must move, until A's results are known.
func playOnChain(table *enginetest.Table, decide func(*enginetest.Player)) {
	for !table.A.Status().Resolved {
		for _, p := range table.Players() {
			for p.Status().Wait.What == engine.AwaitOurMove {
				decide(p)
				p.Step()
			}
		}
		skipBlocks(table, 3+engine.ConfirmationDepth)
	}
}

func getPokerView(p *enginetest.Player) spacepoker.View {
	return games.BuildTable(spacepoker.Game{}, []games.PlayerGame{{Hand: p.Games()[0].Hand}}).View.(spacepoker.View)
}

// A raises whenever that is offered, and its wallet refuses top-ups. B has fees to spare.
func TestRaisesAreDisabledBeforeTheReserveRunsOut(t *testing.T) {
	t.Parallel()
	const unit = xch / 1000
	for name, shoves := range map[string]bool{"drain-reserve": false, "drain and go all in": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			role, err := cheat.New("drain-reserve", 0)
			require.NoError(t, err)
			table := openMainnetTable(t, withV1, withReserve(engine.Receiver, xch), func(options *enginetest.Options) {
				if !shoves {
					options.Catalogs[engine.Receiver] = role.Catalog(options.Catalogs[engine.Receiver])
				}
			})
			table.B.SetCheatRole(role)
			id := startHand(t, table, referee.Terms{Game: spacepoker.Name, Stake: xch, Unit: unit})
			table.Farm(1)
			skipBlocks(table, 192)
			waitForPhase(table, table.A, engine.ResolvedUnrolled)

			var raiseCount, callCount int
			var wentAllIn bool
			playOnChain(table, func(p *enginetest.Player) {
				view := getPokerView(p)
				action := spacepoker.Raise(unit)
				switch {
				case view.MaxRaise == 0:
					action = view.CheckOrCall()
					if p == table.A {
						require.Error(t, p.ApplyGameAction(id, spacepoker.Raise(unit)))
						callCount++
					}
				case p == table.A:
					raiseCount++
				case shoves && callCount > 0:
					action, wentAllIn = spacepoker.Raise(view.MaxRaise), true
				}
				require.NoError(t, p.ApplyGameAction(id, action))
			})
			require.Greater(t, raiseCount, 20)
			require.Positive(t, callCount)
			require.Equal(t, shoves, wentAllIn)
			table.Finish()
			table.A.CheckPaidByTheRules()
			require.Zero(t, table.A.TopUpCount)
		})
	}
}

func TestTheDefaultReservePaysForKrunkOnChainAt12PerCost(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	startHand(t, table, referee.Terms{Game: krunk.Name, Stake: xch / 10})
	table.Chain.SetCongestion(12)
	forceCloseChannel(table.B)
	random := newRandom()
	playOnChain(table, func(p *enginetest.Player) { require.True(t, p.DecideAll(games.Fixed, random)) })
	table.Finish()
	for _, p := range table.Players() {
		require.Len(t, p.EndedGames, 2)
		require.Greater(t, p.Status().Fees, engine.DefaultReserve)
		require.Zero(t, p.TopUpCount)
		p.CheckPaidByTheRules()
	}
}

func TestAPreemptAt60PerCostUsesSeveralReserveCoins(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t, withV1, withReserve(engine.Initiator, engine.DefaultReserve))
	stale := winStake(t, table, xch)
	table.B.Stopped = true
	table.Chain.SetCongestion(60)
	submitBundle(t, table, table.JoinOutsideCoin(signUnroll(t, table.B, stale), 70))
	table.Farm(2)
	require.Equal(t, engine.ResolvedUnrolled, table.A.Status().Phase)
	require.Greater(t, len(getLastPush(t, table.A, engine.PurposePreempt).Bundle.Spends), 2)
	table.Chain.SetCongestion(0)
	requirePayout(t, table, table.A, 2*xch)
}

func TestAHandThatCannotBeEnforcedIsRefused(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t, withReserve(engine.Receiver, 2e9))
	for term, terms := range map[engine.Term]referee.Terms{
		engine.TermStake: {Game: "steps", Stake: 1000, Timeout: 192},
		engine.TermUnit:  {Game: spacepoker.Name, Stake: xch, Unit: 1000, Timeout: 192},
	} {
		var belowMinimum *engine.BelowMinimumError
		_, err := table.A.Propose(terms)
		require.ErrorAs(t, err, &belowMinimum)
		require.Equal(t, term, belowMinimum.Term)
	}

	id, err := table.A.Propose(referee.Terms{Game: krunk.Name, Stake: xch / 10, Timeout: 192})
	require.NoError(t, err)
	table.A.Step()
	table.Deliver()
	var reserveErr *engine.ReserveError
	require.ErrorAs(t, table.B.Accept(id), &reserveErr)
	require.Equal(t, table.B.Status().ReserveBalance, reserveErr.Balance)
}

func TestABuyInThatCannotBeEnforcedIsRefused(t *testing.T) {
	t.Parallel()
	config := newMainnetTable(t).A.Config
	config.Terms.Stakes[engine.Receiver] = 1e8
	_, err := engine.New(config, [32]byte{}, nil, nil)
	require.Equal(t, &engine.BelowMinimumError{Term: engine.TermBuyIn, Amount: 1e8, Minimum: 5.1e8}, err)
}

func TestALowReserveIsToppedUp(t *testing.T) {
	t.Parallel()
	for name, wallet := range map[string]enginetest.WalletMode{"unpushed": enginetest.Unpushed, "sends": enginetest.Sends} {
		t.Run(name, func(t *testing.T) {
			table := newMainnetTable(t, withWallets(wallet), withReserve(engine.Initiator, 2e9))
			table.Open()
			stale := winStake(t, table, xch)
			table.B.Stopped = true
			table.Chain.SetCongestion(80)
			submitBundle(t, table, table.JoinOutsideCoin(signUnroll(t, table.B, stale), 90))
			table.Farm(1)
			require.True(t, table.A.Status().ReserveLow)
			table.A.Restart()
			table.Farm(2)
			require.Equal(t, engine.ResolvedUnrolled, table.A.Status().Phase)
			table.Chain.SetCongestion(0)
			requirePayout(t, table, table.A, 2*xch)
			require.Equal(t, 1, table.A.TopUpCount)
		})
	}
}

func TestTheWatchIncludesATopUpsCoin(t *testing.T) {
	t.Parallel()
	for name, wallet := range map[string]enginetest.WalletMode{"unpushed": enginetest.Unpushed, "sends": enginetest.Sends} {
		t.Run(name, func(t *testing.T) {
			table := openMainnetTable(t, withReserve(engine.Initiator, 1e9))
			a := table.A
			table.B.Stopped, a.Wallet = true, wallet
			table.Chain.SetCongestion(80)
			forceCloseChannel(a)
			require.Equal(t, 1, a.TopUpCount)
			isSearchedFor := slices.Contains(a.FlushOutput().Watch.PuzzleHashes, a.Request.PuzzleHash)
			require.Equal(t, wallet == enginetest.Sends, isSearchedFor, "only a coin that the wallet has not named")

			table.Chain.SetCongestion(0)
			table.Farm(2)
			a.Restart()
			watch := a.FlushOutput().Watch
			require.Empty(t, watch.PuzzleHashes)
			require.True(t, slices.ContainsFunc(watch.Families, func(coinID chia.Hash) bool {
				record := observeChain(t, table, watch).Coins[coinID]
				return record.Parent == a.Payment.Spends[0].Coin.ID() && record.PuzzleHash == a.Request.PuzzleHash
			}))
		})
	}
}

// The bid for a top-up starts far below these rates, and must catch up before the request expires.
func TestATopUpConfirmsInALargeFeeSpike(t *testing.T) {
	t.Parallel()
	for _, rate := range []float64{1000, 3000} {
		table := openMainnetTable(t)
		table.B.Stopped, table.A.Wallet = true, enginetest.Unpushed
		table.Chain.SetCongestion(rate)
		forceCloseChannel(table.A)
		for range 40 {
			if table.A.Status().Phase == engine.GoingOnChain {
				table.Farm(1)
			}
		}
		require.Equal(t, engine.Unrolling, table.A.Status().Phase, "rate %v", rate)
	}
}

func TestARefusedTopUpIsAskedForAgain(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t, withReserve(engine.Initiator, 1e9))
	table.B.Stopped = true
	table.Chain.SetCongestion(80)
	forceCloseChannel(table.A)
	table.Farm(3)
	require.Equal(t, 1, table.A.TopUpCount)
	require.True(t, table.A.Status().FeeUnderpaid)
	table.A.Wallet = enginetest.Unpushed
	table.Farm(4)
	require.Equal(t, engine.Unrolling, table.A.Status().Phase)
}

// The source shows none of the top-ups, although each confirms.
func TestHiddenTopUpsDoNotDrainTheWallet(t *testing.T) {
	t.Parallel()
	const buyIn = 2e10
	table := newMainnetTable(t, withReserve(engine.Initiator, 4e8), func(options *enginetest.Options) {
		options.Terms = engine.Terms{Stakes: [2]chia.Mojos{buyIn, buyIn}, ChannelTimeout: 15, UnrollTimeout: 192}
	})
	table.Open()
	a := table.A
	table.B.Stopped = true
	a.Source.Estimate = new(50.0)
	a.Source.Hide = func(record chia.CoinRecord) bool {
		return record.PuzzleHash == a.Request.PuzzleHash && record.Amount > 1e9 && record.Amount < buyIn
	}
	table.Farm(1)
	before := a.Profit()
	forceCloseChannel(a)
	table.Farm(30)
	require.Greater(t, a.TopUpCount, 4)
	require.Positive(t, before-a.Profit())
	require.LessOrEqual(t, before-a.Profit(), int64(buyIn))
}

// Fees stay far above what a small pot and the reserve are worth together.
func TestATopUpIsNotSpentToFreeItself(t *testing.T) {
	t.Parallel()
	const stake = 2e9
	table := openMainnetTable(t)
	a := table.A
	makeWinningMove(t, table, stake)
	forceCloseChannel(a)
	waitUntilAwaiting(table, a, engine.AwaitTheirMove)
	a.Wallet = enginetest.Mints
	table.Chain.SetCongestion(2000)
	skipBlocks(table, 2*192)
	table.Farm(30)
	require.LessOrEqual(t, getLastPush(t, a, engine.PurposeTimeout).Fee, 2*stake+a.Config.FeeReserve)
	require.False(t, a.Status().Resolved)
	table.Chain.SetCongestion(0)
	requirePayout(t, table, a, xch+stake)
}

func TestTheReserveIsSweptOnlyWhenTheCloseIsDeep(t *testing.T) {
	t.Parallel()
	table := openMainnetTable(t)
	require.NoError(t, table.A.Close())
	table.A.Step()
	waitForPhase(table, table.A, engine.ResolvedClean)
	skipBlocks(table, engine.ConfirmationDepth-1)
	require.Empty(t, listPushes(table.A, engine.PurposeSweep))
	skipBlocks(table, 1)
	require.Equal(t, table.A.FeeSchedule().MinPrice(table.A.FeeSchedule().Costs().Sweep), getLastPush(t, table.A, engine.PurposeSweep).Fee)
}

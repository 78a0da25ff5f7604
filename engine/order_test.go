package engine_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
	"hotpotato/games"
	"hotpotato/games/calpoker"
	"hotpotato/games/catalog"
)

// These tests give the engine its inputs in unlucky orders, and snapshots that mislead.

func observeChain(t *testing.T, table *enginetest.Table, watch chia.Watch) chia.Snapshot {
	snapshot, _, err := chain.NewObserver(table.Chain, table.Chain.Net()).Observe(t.Context(), watch)
	require.NoError(t, err)
	return snapshot
}

// newTableAtOfferSent returns a table at which a has sent its funding contribution, and b has yet to take it.
func newTableAtOfferSent(t *testing.T) *enginetest.Table {
	table := enginetest.New(t, enginetest.Options{})
	for table.A.Status().Phase != engine.OfferSent {
		require.True(t, table.A.ReceiveNext() || table.B.ReceiveNext())
	}
	return table
}

func TestActionsTakenBeforePlayIsInterruptedAreStillSent(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(*testing.T, *enginetest.Table){
		"a pause": func(_ *testing.T, table *enginetest.Table) {
			table.A.SetPaused(true)
			table.A.Step()
			table.A.SetPaused(false)
		},
		"a reorg of the funding": func(_ *testing.T, table *enginetest.Table) {
			table.Chain.Reorg(1, 1)
			table.ObserveChain()
			table.Open()
		},
	} {
		t.Run(name, func(t *testing.T) {
			table := enginetest.New(t, enginetest.Options{})
			table.Open()
			id, err := table.A.Propose(stepsTerms)
			require.NoError(t, err)
			interrupt(t, table)
			table.A.Step()
			table.Deliver()
			require.NoError(t, table.B.Accept(id))
		})
	}
}

func TestASnapshotForAnEarlierWatchIsIgnored(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	early := table.A.Watch()
	table.Open()
	table.Farm(100)
	table.A.Observe(observeChain(t, table, early))
	require.Equal(t, engine.Active, table.A.Status().Phase)
}

// A key can be flooded with dust, and a channel may appear while its owner is away.
func TestOurKeyIsNotSearchedOnceTheFundingIsSigned(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	require.NotEmpty(t, table.A.Watch().PuzzleHashes)
	table.Deliver()
	for _, p := range table.Players() {
		require.Equal(t, engine.TransactionPending, p.Status().Phase)
		require.Empty(t, p.Watch().PuzzleHashes)
	}
}

func TestAPaymentRepeatedAfterAReorgIsSwept(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{})
	a := table.A
	a.Wallet = enginetest.Mints
	table.Deliver()
	table.B.Stopped = true
	table.Farm(1)
	require.Equal(t, engine.OfferSent, a.Status().Phase)
	table.Chain.Reorg(1, 1)
	table.Chain.Faucet(chia.Hash{}, 1) // so that the next coin has another parent
	table.Chain.Faucet(a.Request.PuzzleHash, a.Request.Amount)
	table.RunUntil(func() bool { return a.Status().FundsReturned })
	require.Zero(t, table.Chain.Balance(a.Request.PuzzleHash))
}

func TestFinalizationWaitsForALastScanOfKeyCoins(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{Configure: func(c *engine.Config) { c.FeeReserve = 0 }})
	table.Open()
	require.NoError(t, table.A.Close())
	table.A.Step()
	table.Deliver()
	table.Chain.Faucet(table.A.Request.PuzzleHash, 77) // as if the wallet had paid twice
	table.Chain.Farm(100)

	table.A.Observe(observeChain(t, table, table.A.Watch()))
	table.A.ForceClose()
	require.False(t, table.A.Status().Finalized)
	table.A.Step()
	table.RunUntil(func() bool { return table.A.Status().Finalized })
	require.EqualValues(t, 77, table.A.Profit())
}

func TestABrieflyEmptySnapshotResolvesNothing(t *testing.T) {
	t.Parallel()
	blind := func(t *testing.T, table *enginetest.Table) {
		for range 3 {
			table.Chain.Farm(1)
			snapshot := observeChain(t, table, table.A.Watch())
			snapshot.Coins = nil
			table.A.Observe(snapshot)
			require.False(t, table.A.Status().Finalized, "the keys would be erased")
		}
		table.A.ObserveChain()
	}
	t.Run("in a hand", func(t *testing.T) {
		table := newTableInHand(t)
		table.Chain.Farm(100)
		blind(t, table)
		require.Equal(t, engine.Active, table.A.Status().Phase)
		require.Empty(t, table.A.EndedGames)
	})
	t.Run("after sleeping through the funding", func(t *testing.T) {
		table := newTableAtOfferSent(t)
		table.A.Stopped = true
		table.Deliver()
		table.Chain.Farm(100)
		table.A.Stopped, table.B.Stopped = false, true
		blind(t, table)
		table.Finish()
		require.Zero(t, table.A.Profit())
	})
}

func TestASpendWithMissingChildrenResolvesNothing(t *testing.T) {
	t.Parallel()
	table := newTableInHand(t)
	table.A.ForceClose()
	table.A.Step()
	table.RunUntil(func() bool { return table.A.Status().Phase == engine.ResolvedUnrolled })

	snapshot, unroll := observeChain(t, table, table.A.Watch()), table.A.Status().UnrollCoin
	maps.DeleteFunc(snapshot.Coins, func(_ chia.Hash, record chia.CoinRecord) bool { return record.Parent == unroll })
	table.A.Observe(snapshot)
	require.Empty(t, table.A.TakeReady().Events)
	require.False(t, table.A.Status().Resolved)
	require.True(t, table.A.Status().CoinMissing)
}

func TestIdleMessagesCauseNoPushes(t *testing.T) {
	t.Parallel()
	table := newTableAtOfferSent(t)
	table.Deliver()
	require.Equal(t, engine.TransactionPending, table.A.Status().Phase)
	for _, message := range []wire.Message{{PotatoRequest: true}, {Reveal: &wire.Reveal{}}} {
		require.NoError(t, table.A.Receive(message.Encode()))
		require.Empty(t, table.A.FlushOutput().Pushes)
	}
}

func TestABackupFromTheOpeningDoesNotUnrollOnAViolation(t *testing.T) {
	t.Parallel()
	table := newTableAtOfferSent(t)
	backup := table.A.Records()
	table.Open()
	table.A.RestoreFrom(backup)
	table.A.MarkPossibleDataLoss()
	require.Error(t, table.A.Receive([]byte("garbage")))
	table.Farm(2)
	require.Equal(t, engine.Active, table.A.Status().Phase)
}

func TestCardsAreChosenAgainIfAReorgDealsOthers(t *testing.T) {
	t.Parallel()
	table := enginetest.New(t, enginetest.Options{Rules: sim.MainnetRules, Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()}})
	a, b := table.A, table.B
	table.Open()
	terms := calpoker.Game{}.DefaultTerms(1e11)
	terms.Timeout, terms.ProposerFirst = a.Config.Terms.UnrollTimeout, true
	id, err := a.Propose(terms)
	require.NoError(t, err)
	a.Step()
	b.ReceiveNext()
	require.NoError(t, b.Accept(id))
	b.Step()
	a.ReceiveNext()
	a.ForceClose()
	a.Step()
	b.ReceiveNext()
	table.RunUntil(func() bool { return a.Status().Wait.What == engine.AwaitOurMove })
	require.True(t, a.DecideAll(games.Fixed, rand.New(rand.NewPCG(1, 2))))

	// The opponent's seed is undone, and comes back the same: the choice stands.
	table.Chain.Reorg(1, 1)
	table.ObserveChain()
	table.Farm(1)
	require.Equal(t, engine.AwaitDepth, a.Status().Wait.What)

	// It is undone again, and comes back another.
	b.Stopped = true
	table.Chain.Reorg(1, 1)
	d, _ := b.Introspect()
	before := d.Positions[id][1]
	after, err := before.ApplyMove(referee.Move{Data: bytes.Repeat([]byte{7}, 16)})
	require.NoError(t, err)
	spend := before.Coin.Move(b.Pushed[len(b.Pushed)-1].Bundle.Spends[0].Coin, after.Coin.Last)
	require.Equal(t, chain.Accepted, table.Chain.Submit(table.JoinOutsideCoin(spend.Sign(d.Config.Network, d.Keys.Spend), 5)).Status)
	table.Farm(1)
	require.Equal(t, engine.AwaitOurMove, a.Status().Wait.What)
}

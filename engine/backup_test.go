package engine_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/enginetest"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/calpoker"
	"hotpotato/games/catalog"
)

// openPlayedTable returns a channel under mainnet rules after three hands.
func openPlayedTable(t *testing.T, seed uint64) *enginetest.Table {
	table := enginetest.New(t, enginetest.Options{Seed: seed, Rules: sim.MainnetRules, Catalogs: [2]referee.Catalog{catalog.Standard().Rules(), catalog.Standard().Rules()}})
	table.Open()
	for range 3 {
		table.PlayHand(calpoker.Game{}, 1e11, games.Fixed, rand.New(rand.NewPCG(1, 2)))
	}
	require.Len(t, table.A.EndedGames, 3)
	return table
}

func countPushes(p *enginetest.Player, purpose engine.Purpose) (count int) {
	for _, push := range p.Pushed {
		if push.Purpose == purpose {
			count++
		}
	}
	return count
}

func TestBackupHasNoWalletPaymentAndNoProposal(t *testing.T) {
	t.Parallel()
	table := openPlayedTable(t, 1)
	a := table.A
	terms := calpoker.Game{}.DefaultTerms(1e11)
	terms.Timeout = a.Config.Terms.UnrollTimeout
	id, err := a.Propose(terms)
	require.NoError(t, err)
	a.Step()
	table.Deliver()
	records, ok := a.Backup()
	require.True(t, ok)
	require.False(t, bytes.Contains(records["opening"], a.SignedPayment().Signature[:]))
	require.False(t, bytes.Contains(records["opening"], table.B.SignedPayment().Signature[:]))
	restored, err := engine.RestoreBackup(records, catalog.Standard().Rules(), nil)
	require.NoError(t, err)
	require.Empty(t, restored.Proposals())

	require.NoError(t, table.B.Accept(id))
	table.B.Step()
	table.Deliver()
	_, ok = a.Backup()
	require.False(t, ok, "during a hand")
	_, ok = a.OfferClose(0)
	require.False(t, ok, "during a hand")

	old := enginetest.New(t, enginetest.Options{Version: protocol.V1})
	old.Open()
	require.Empty(t, old.A.Backups)
}

func TestOnlyARestoredChannelAdoptsACopy(t *testing.T) {
	t.Parallel()
	table := openPlayedTable(t, 1)
	a, latest := table.A, table.A.Backups[len(table.A.Backups)-1]
	state, _ := a.PeerSignedState()
	a.RestoreFrom(a.Backups[0].Records)
	require.ErrorIs(t, a.AdoptBackup(latest.Records), engine.ErrNotNewer)
	require.ErrorIs(t, a.AdoptState(state), engine.ErrNotNewer)

	a.LoseDisk(a.Backups[0])
	other := openPlayedTable(t, 2).A
	require.ErrorContains(t, a.AdoptBackup(other.Backups[1].Records), "the backup is of channel")
	forged := state
	forged.Sequence++
	require.ErrorContains(t, a.AdoptState(forged), "invalid peer signature")
	require.NoError(t, a.AdoptBackup(latest.Records))
	require.ErrorIs(t, a.AdoptBackup(a.Backups[1].Records), engine.ErrNotNewer)
	require.Equal(t, latest.Sequence, a.Status().UpdateCount)

	_, err := engine.RestoreBackup(enginetest.New(t, enginetest.Options{}).A.Records(), nil, nil)
	require.EqualError(t, err, "the backup of state 0 is not of a funded channel")
}

func TestRestoredChannelSignsOnlyTheCloseThatWasAccepted(t *testing.T) {
	t.Parallel()
	table := openPlayedTable(t, 1)
	a, b := table.A, table.B
	expected := a.Status().LocalBalance
	a.LoseDisk(a.Backups[0])
	_, err := a.AcceptCloseOffer(expected)
	require.ErrorIs(t, err, engine.ErrNoCloseOffer)
	require.ErrorIs(t, b.ReceiveCloseAcceptance(chia.Signature{}), engine.ErrNoCloseOffer)

	offer, _ := b.OfferClose(0)
	require.ErrorContains(t, a.ReceiveCloseOffer(engine.CloseOffer{Balance: expected + 1, Signature: offer.Signature}), "invalid peer signature")
	require.ErrorContains(t, a.ReceiveCloseOffer(engine.CloseOffer{Balance: 1 << 62}), "exceeds the channel's amount")
	require.Equal(t, expected, a.RequestCloseOffer())
	table.Farm(5)
	require.Zero(t, countPushes(a, engine.PurposeClose))
	require.Error(t, b.ReceiveCloseAcceptance(offer.Signature))
	_, err = a.AcceptCloseOffer(expected - 1)
	require.ErrorIs(t, err, engine.ErrNoCloseOffer)

	a.AcceptOfferedClose(expected, true)
	table.Finish()
	require.Equal(t, expected, a.Status().Payout)
}

func TestOldCopyOffersNoCloseToALaterBackup(t *testing.T) {
	t.Parallel()
	b := openPlayedTable(t, 1).B
	_, ok := b.OfferClose(b.Status().UpdateCount + 2)
	require.False(t, ok)
	require.True(t, b.Status().PossibleDataLoss)
}

func TestRestoredChannelDelaysItsPreemptWhileTimeAllows(t *testing.T) {
	t.Parallel()
	table := openPlayedTable(t, 1)
	a, timeout := table.A, table.A.Config.Terms.UnrollTimeout
	a.LoseDisk(a.Backups[len(a.Backups)-1])
	table.B.Stopped = true
	table.B.PublishState(table.B.States[0])
	table.RunUntil(func() bool { return countPushes(a, engine.PurposePreempt) > 0 })
	blocksLeft := a.Status().Wait.Until - table.Chain.Tip().Height
	require.InDelta(t, timeout/2, blocksLeft, 6)
	table.Finish()
	require.Equal(t, engine.ResolvedUnrolled, a.Status().Phase)
}

package table_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/table"
)

func TestProposalStartsAHandOnlyWhenAccepted(t *testing.T) {
	f := newActiveFixture(t)
	f.proposeHand(f.alice, pokerTerms)
	declined := f.bob.FindRemoteProposal()
	require.Equal(t, pokerTerms, api.NewHandTerms(declined.Terms))
	require.NoError(t, f.bob.AnswerProposal(declined.ID, false, f.now))
	f.exchangeFrames()
	require.Nil(t, f.alice.Hands.Current)
	require.Nil(t, f.alice.Intent.NextHand)
	require.Len(t, f.alice.notices, 1)
	require.Equal(t, notices.PeerDeclined, f.alice.notices[0].Kind)

	f.proposeHand(f.alice, pokerTerms)
	requireStale(t, f.bob.AnswerProposal(declined.ID, true, f.now), "that question is no longer open")
	require.NoError(t, f.bob.AnswerProposal(f.bob.FindRemoteProposal().ID, true, f.now))
	f.exchangeFrames()
	require.Equal(t, pokerTerms, f.alice.Hands.Current.Terms())
	require.Equal(t, 2*pokerTerms.Stake, f.bob.Status.InPlay)
}

func TestStaleActionsAreRefused(t *testing.T) {
	f := newActiveFixture(t)
	alice := f.alice
	requireStale(t, alice.Play(api.Play{}, f.now), "no hand is being played")
	requireStale(t, alice.Withdraw(api.Withdraw{State: alice.FormatBetweenState()}, f.now), "you have no proposal open")

	proposal := api.Propose{State: alice.FormatBetweenState(), Terms: pokerTerms}
	require.Equal(t, alice.ID, table.ParseSessionID(proposal.State))
	require.NoError(t, alice.Propose(proposal, f.now))
	requireStale(t, alice.Propose(proposal, f.now), "the session has moved on")
	f.exchangeFrames()
	require.NotNil(t, f.bob.FindRemoteProposal())
	require.NoError(t, alice.Withdraw(api.Withdraw{State: alice.FormatBetweenState()}, f.now))
	f.exchangeFrames()
	require.Nil(t, f.bob.FindRemoteProposal())

	f.startHand()
	requireStale(t, alice.PlayAgain(api.PlayAgain{State: alice.FormatBetweenState()}, f.now), "the session has moved on")
	play := alice.choosePlay()
	require.NoError(t, alice.Play(play, f.now))
	requireStale(t, alice.Play(play, f.now), "the hand has moved on")
}

func TestKeepDealingAlternatesSeatsAndClosesAtTheHandLimit(t *testing.T) {
	f := newActiveFixture(t)
	for _, e := range []*endpoint{f.alice, f.bob} {
		require.NoError(t, e.KeepDealing(api.KeepDealing{On: true, Hands: 2}, f.now))
	}
	f.startHand()
	require.False(t, f.alice.Hands.WeGoFirst)
	f.finishHand()
	require.Equal(t, 2, f.alice.Hands.Current.Number)
	require.True(t, f.alice.Hands.WeGoFirst)
	f.finishHand()
	require.Equal(t, 2, f.alice.CountValidHands())
	require.True(t, f.alice.IsClosing())
	require.EqualValues(t, int64(aliceBuyIn)+f.alice.Hands.ComputeProfit(), f.alice.Status.LocalBalance)
}

// Each queued answer is in the channel's records alone, and waits there for the potato.
func TestAQueuedAnswerSurvivesARestart(t *testing.T) {
	for name, accept := range map[string]bool{"accept": true, "decline": false} {
		t.Run(name, func(t *testing.T) {
			f := newActiveFixture(t)
			bob := f.bob
			f.proposeHand(f.alice, pokerTerms)
			proposalID := bob.FindRemoteProposal().ID
			f.restart(bob)
			f.observeChain(bob) // it signs nothing until it has heard from the peer too
			require.NoError(t, bob.AnswerProposal(proposalID, accept, f.now))
			f.flush(bob)
			f.restart(bob)
			f.observeChain(bob)
			require.Nil(t, bob.FindRemoteProposal())
			require.Equal(t, !accept, bob.IsBetweenHands())

			f.alice.Retransmit(f.now)
			f.exchangeFrames()
			require.Equal(t, accept, f.alice.Hands.Current.IsLive())
			require.Nil(t, f.alice.Intent.NextHand)
		})
	}
}

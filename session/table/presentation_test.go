package table_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games/catalog"
	"hotpotato/session/api"
	"hotpotato/session/present"
)

// These tests of package present are here for the fixture, which reaches each phase with no player around it.

func (f *fixture) newPresenter() present.Presenter {
	return present.Presenter{Catalog: catalog.Standard(), Now: f.now}
}

func (f *fixture) buildDashboard(e *endpoint) api.Dashboard {
	return f.newPresenter().BuildDashboard(e.Session, present.Connections{HubConnected: true})
}

// requireButtons also checks that the session accepts every button that is shown as enabled.
func (f *fixture) requireButtons(e *endpoint, expected ...api.ButtonID) {
	f.t.Helper()
	var shown []api.ButtonID
	for _, button := range f.buildDashboard(e).Buttons {
		shown = append(shown, button.ID)
		require.Equal(f.t, !button.Disabled, e.Allows(button.ID, f.now), button.ID)
	}
	require.Equal(f.t, expected, shown)
}

func TestDashboardFollowsASessionToItsReceipt(t *testing.T) {
	f := newFixture(t)
	require.Equal(t, "Connecting", f.buildDashboard(f.alice).Label)
	f.requireButtons(f.alice, api.Cancel)

	f.farmUntil(func() bool { return f.alice.IsActive() && f.bob.IsActive() })
	require.Equal(t, "Ready for a hand.", f.buildDashboard(f.alice).StatusText)
	f.requireButtons(f.alice, api.CashOut)

	f.startHand()
	dashboard := f.buildDashboard(f.alice)
	require.Equal(t, "Your turn.", dashboard.StatusText)
	require.Equal(t, aliceBuyIn-pokerTerms.Stake, dashboard.LocalBalance)
	require.Equal(t, bobBuyIn-pokerTerms.Stake, dashboard.RemoteBalance)
	f.requireButtons(f.alice, api.LeaveAfterHand, api.GoOnChain)

	f.finishHand()
	profit := f.buildDashboard(f.alice).Profit
	require.Equal(t, -profit, f.buildDashboard(f.bob).Profit)
	f.pressButton(f.alice, api.CashOut)
	f.farmUntil(func() bool { return f.alice.Status.FundsReturned })
	receipt := f.buildDashboard(f.alice).Receipt
	require.Equal(t, engine.ResolvedClean, receipt.End)
	require.Equal(t, profit, receipt.Won)
	require.EqualValues(t, int64(aliceBuyIn)+profit, receipt.Payout)
	f.requireButtons(f.alice)
}

func TestDashboardNamesWhatInterruptsPlay(t *testing.T) {
	f := newActiveFixture(t)
	require.Equal(t, "Play waits until you are back on the hub.", f.newPresenter().BuildDashboard(f.alice.Session, present.Connections{}).StatusText)

	f.now = f.now.Add(time.Minute)
	require.Equal(t, "Your opponent seems to be offline.", f.buildDashboard(f.alice).StatusText)
	f.requireButtons(f.alice, api.CashOut, api.GoOnChain)
}

func TestProposalIsAChoiceOnlyForItsReceiver(t *testing.T) {
	f := newActiveFixture(t)
	f.proposeHand(f.alice, pokerTerms)

	_, isAsked := f.newPresenter().BuildProposalChoice(f.alice.Session)
	require.False(t, isAsked)
	choice, isAsked := f.newPresenter().BuildProposalChoice(f.bob.Session)
	require.True(t, isAsked)
	require.Equal(t, pokerTerms, *choice.Hand)
	require.Equal(t, "California Poker for 100 mojos each, with 8 blocks a move on chain.", choice.Text)

	between, isBetween := f.newPresenter().BuildBetweenHands(f.bob.Session)
	require.True(t, isBetween)
	require.Equal(t, pokerTerms, *between.RemoteProposal)
	require.Len(t, between.Forms, len(catalog.Standard()))
}

func TestTableShowsItsDeadlineOnlyOnChain(t *testing.T) {
	f := newActiveFixture(t)
	_, hasHand := present.BuildTable(f.alice.Session)
	require.False(t, hasHand)

	f.startHand()
	shown, _ := present.BuildTable(f.alice.Session)
	require.True(t, shown.ActionRequired)
	require.Nil(t, shown.Deadline)

	f.pressButton(f.alice, api.GoOnChain)
	f.farmUntil(func() bool { return f.alice.Status.Phase == engine.ResolvedUnrolled })
	shown, _ = present.BuildTable(f.alice.Session)
	require.True(t, shown.OnChain)
	require.LessOrEqual(t, shown.Deadline.Blocks, pokerTerms.Timeout)
	require.Len(t, f.buildDashboard(f.alice).Games, 1)
}

package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/matchmaking"
)

func (s *testPlayer) awaitRematch(match func(api.RematchOffer) bool) api.Dashboard {
	s.t.Helper()
	return await(s, func(d api.Dashboard) bool { return d.Rematch != nil && (match == nil || match(*d.Rematch)) })
}

// requestRematch returns the dashboard that made the offer.
func (s *testPlayer) requestRematch() api.Dashboard {
	s.t.Helper()
	dashboard := s.awaitRematch(nil)
	s.do(api.Rematch{Session: dashboard.Session, BuyIn: dashboard.Rematch.Terms.MyBuyIn})
	return dashboard
}

func (s *testPlayer) awaitRematchDelay(text string) {
	s.t.Helper()
	s.awaitRematch(func(offer api.RematchOffer) bool { return offer.StatusText == text })
}

// requireFollowUp checks that one session follows previous at its table, and deals its last hand with no question.
func (s *testPlayer) requireFollowUp(previous api.Dashboard) {
	s.t.Helper()
	table := await(s, func(table api.Table) bool { return table.Session != previous.Session && table.ActionRequired })
	require.Equal(s.t, previous.Rematch.FirstHand, &table.Terms)
	next := await(s, func(d api.Dashboard) bool { return d.Session == table.Session })
	require.Equal(s.t, previous.Terms, next.Terms)
	require.Equal(s.t, previous.TableNumber, next.TableNumber)
	require.Empty(s.t, listObjects[api.Challenge](s))
	require.Empty(s.t, listObjects[api.Notice](s))
}

func isIncoming(offer api.RematchOffer) bool { return offer.IsIncoming }

func TestARematchTakesOneConsentEachAndKeepsItsTable(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b, c := w.join("Ann", session.Options{MaxTables: 2}), w.join("Bob", session.Options{}), w.join("Cat", session.Options{})
		openSession(a, b, nil)
		firstID := a.awaitSessionID()
		require.True(t, api.IsStale(a.try(api.Rematch{Session: firstID, BuyIn: buyIn})), "none is offered during play")
		keepDealing(a, b, 1)
		require.ErrorContains(t, a.try(api.Rematch{Session: firstID, BuyIn: buyIn - 1}), "is 1000000 mojos, not 999999")
		previous := a.requestRematch()
		require.True(t, api.IsStale(a.try(api.Rematch{Session: firstID, BuyIn: buyIn})), "a second press")
		b.awaitRematch(isIncoming)

		// Accepting a third player's challenge ends Ann's at the hub, so it is sent again.
		invite(c, a)
		c.awaitPhase(engine.Active)
		b.awaitRematch(isIncoming)
		remotePrevious := b.requestRematch()
		a.requireFollowUp(previous)
		b.requireFollowUp(remotePrevious)
		dashboards := listObjects[api.Dashboard](a)
		require.Len(t, dashboards, 2)
		require.Equal(t, c.id, dashboards[0].Peer.ID)
		require.Greater(t, dashboards[0].TableNumber, dashboards[1].TableNumber)
	})
}

func TestSimultaneousRematchesOpenOneSession(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		keepDealing(a, b, 1)
		previous, remotePrevious := a.awaitRematch(nil), b.awaitRematch(nil)
		done := make(chan error)
		go func() { done <- b.try(api.Rematch{Session: remotePrevious.Session, BuyIn: buyIn}) }()
		a.do(api.Rematch{Session: previous.Session, BuyIn: buyIn})
		require.NoError(t, <-done)
		a.requireFollowUp(previous)
		b.requireFollowUp(remotePrevious)
	})
}

func TestARematchWaitsForItsPayoutAndThePassphraseAcrossARestart(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		w.buyIn = wallet.StartingBalance / 3 * 2
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		a.createWallet(testPassphrase)
		openSession(a, b, nil)
		startHand(a, b)
		play(hands(1), a, b)
		w.chain.SetAutoFarming(false)
		a.press(api.CashOut)
		previous, remotePrevious := a.requestRematch(), b.requestRematch()
		a.restart()
		a.awaitRematchDelay("Waiting for this session to close.")
		farmUntil := func(isDone func(api.Dashboard) bool) {
			for !isDone(a.dashboard()) {
				require.NoError(t, w.chain.Farm(1))
				time.Sleep(time.Second)
			}
		}
		farmUntil(hasFundsReturned)
		a.awaitRematchDelay("Waiting, because the wallet is locked.")
		require.True(t, api.NeedsPassphrase(a.try(api.Rematch{Session: previous.Session, BuyIn: w.buyIn})))
		a.do(api.UnlockWallet{Passphrase: testPassphrase})
		farmUntil(func(d api.Dashboard) bool { return d.Phase == engine.Active })
		a.requireFollowUp(previous)
		b.requireFollowUp(remotePrevious)
	})
}

func TestARebuyCashesOutFirst(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.hand.Stake = buyIn / 3 * 2
		a, b := w.openActiveSession()
		for a.dashboard().Profit == 0 {
			handCount := a.dashboard().Hands
			startHand(a, b)
			play(hands(handCount+1), a, b)
		}
		if a.dashboard().Profit > 0 {
			a, b = b, a
		}
		require.False(t, b.awaitRematch(nil).Rematch.IsRebuy)
		previous := a.requestRematch()
		require.True(t, previous.Rematch.IsRebuy)
		require.Equal(t, engine.Active, previous.Phase)
		b.awaitRematch(isIncoming)
		b.requestRematch()
		a.requireFollowUp(previous)
	})
}

func TestARematchIsAnOrdinaryChallengeThatSurvivesARestart(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		keepDealing(a, b, 1)
		previous := a.requestRematch()
		firstID := b.awaitIncomingChallenge().ID
		a.restart()
		challenge := await(b, func(c api.Challenge) bool { return c.ID != firstID })
		b.do(api.AnswerChallenge{ID: challenge.ID, Accept: true})
		b.answer(api.TopicProposal, api.Yes)
		a.requireFollowUp(previous)
	})
}

func TestARematchCanBeWithdrawnDeclinedOrExpire(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		keepDealing(a, b, 1)
		isIdle := func(offer api.RematchOffer) bool { return !offer.IsRequested && !offer.IsIncoming }

		sessionID := a.requestRematch().Session
		b.awaitRematch(isIncoming)
		a.do(api.CancelRematch{Session: sessionID})
		b.awaitRematch(isIdle)

		a.requestRematch()
		b.do(api.CancelRematch{Session: b.awaitRematch(isIncoming).Session})
		notice := a.awaitNotice(api.TopicChallenge)
		require.Equal(t, "Your challenge was declined.", notice.Text)
		a.do(api.Dismiss{Notice: notice.ID})
		a.awaitRematch(isIdle)

		require.NoError(t, b.Close())
		require.Empty(t, listObjects[api.LobbyPlayer](a))
		a.requestRematch()
		a.awaitRematchDelay("Waiting, because this player has left the lobby.")
		time.Sleep(matchmaking.RematchTTL)
		require.Equal(t, "The rematch did not start in time. This player has left the lobby.", a.awaitNotice(api.TopicChallenge).Text)
		a.awaitRematch(isIdle)
	})
}

func TestNoRebuyExceedsTheWalletOrTheLossLimit(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		w.buyIn, w.hand.Stake = wallet.StartingBalance/3*2, wallet.StartingBalance/2
		a, b := w.openActiveSession()
		for a.dashboard().Profit == 0 {
			handCount := a.dashboard().Hands
			startHand(a, b)
			play(hands(handCount+1), a, b)
		}
		if a.dashboard().Profit > 0 {
			a = b
		}
		sessionID := a.awaitRematch(nil).Session
		require.ErrorContains(t, a.try(api.Rematch{Session: sessionID, BuyIn: w.buyIn}), "too little for a buy-in")
		require.Equal(t, engine.Active, a.dashboard().Phase, "a refusal changes nothing")

		settings := getOldest[api.Settings](a)
		settings.LossLimit = w.hand.Stake
		a.do(api.SetSettings{Settings: settings})
		require.Nil(t, await(a, hasFundsReturned).Rematch)
	})
}

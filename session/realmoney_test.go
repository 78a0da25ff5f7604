package session_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/sessiontest"
	"hotpotato/session/wallets"
)

func (w *world) joinWithRealMoney(alias string, adjust func(*api.Settings)) *testPlayer {
	s := w.join(alias, session.Options{
		Wallets: []wallets.Kind{sessiontest.RealLooking(w.chain)},
		Cheat:   tamperFunc(func(*engine.Channel, *engine.Output) { w.t.Error("a cheat was let loose on real money") }),
	})
	settings := await[api.Settings](s, nil)
	adjust(&settings)
	s.do(api.SetSettings{Settings: settings})
	return s
}

func TestTheProtectionWindowBindsBothPlayers(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a := w.joinWithRealMoney("Ann", func(s *api.Settings) { s.Window = 100 })
		b := w.joinWithRealMoney("Bob", func(s *api.Settings) { s.Window = 300 })
		require.False(t, await[api.Wallet](a, nil).PlayMoney)

		invite(b, a)
		require.Contains(t, a.requireSettled(engine.Failed).Cause, "300 blocks")
		require.Contains(t, b.awaitNotice(api.TopicChallenge).Text, "300 blocks")

		a.awaitFree()
		a.challenge(b, api.SessionTerms{MyBuyIn: w.buyIn}, &w.hand)
		challenge := b.awaitIncomingChallenge()
		require.EqualValues(t, 300, challenge.Terms.UnrollTimeout)
		b.do(api.AnswerChallenge{ID: challenge.ID, Accept: true})
		require.EqualValues(t, 300, a.awaitChoice(api.TopicConsent).Session.UnrollTimeout)
		require.Contains(t, a.awaitChoice(api.TopicConsent).Text, "not the terms that you agreed to")
		a.answer(api.TopicConsent, api.Yes)
		require.EqualValues(t, 300, b.awaitChoice(api.TopicProposal).Hand.Timeout)

		a.propose(api.HandTerms{Game: "calpoker", Stake: w.hand.Stake / 2, Timeout: 100})
		require.Contains(t, a.awaitNotice(api.TopicHandDeclined).Text, "300 blocks")
		require.Contains(t, b.awaitNotice(api.TopicHandDeclined).Text, "300 blocks")
		require.Empty(t, listObjects[api.Choice](b))
	})
}

func TestTheLossLimitIsNeverPassed(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		limit := func(s *api.Settings) { s.LossLimit = w.hand.Stake }
		a, b := w.joinWithRealMoney("Ann", limit), w.joinWithRealMoney("Bob", limit)
		openSession(a, b, nil)
		tooMuch := api.HandTerms{Game: "calpoker", Stake: w.hand.Stake + 1}
		requireField(t, "stake", a.try(api.Propose{State: await[api.BetweenHands](a, nil).State, Terms: tooMuch}))
		keepDealing(a, b, 1000)
		require.Contains(t, []int64{-1e11, 1e11}, a.requireSettled(engine.ResolvedClean).Won)
	})
}

func TestARealPayoutIsGuardedUntilItIsBuried(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinWithRealMoney("Ann", func(*api.Settings) {}), w.joinWithRealMoney("Bob", func(*api.Settings) {})
		openSession(a, b, nil)
		a.press(api.CashOut)
		a.requireSettled(engine.ResolvedClean)
		safety := getOldest[api.Safety](a)
		require.Equal(t, 1, safety.GuardedCount)
		require.Zero(t, safety.AtRisk, "the payout is in the wallet")
		require.Equal(t, w.buyIn, safety.Reversible)

		require.NoError(t, w.chain.Farm(engine.FinalityDepth))
		require.Zero(t, await(a, func(s api.Safety) bool { return s.GuardedCount == 0 }).Reversible)
	})
}

func TestASourceThatClaimsToBeSyncedButIsStuckRaisesTheAlarm(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinWithRealMoney("Ann", func(*api.Settings) {}), w.joinWithRealMoney("Bob", func(*api.Settings) {})
		openSession(a, b, nil)
		w.chain.SetAutoFarming(false)
		require.Contains(t, a.awaitNotice(api.TopicUnguarded).Text, "stuck at height")
		w.chain.SetAutoFarming(true)
		await(a, func(d api.Dashboard) bool { return d.Alarm == "" })
	})
}

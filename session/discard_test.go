package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/sessiontest"
	"hotpotato/session/wallets"
)

func offersDiscard(d api.Dashboard) bool {
	return len(d.Buttons) == 1 && d.Buttons[0].ID == api.Discard
}

func TestAPlayMoneySessionWhoseChainIsGoneCanBeDiscarded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		a, b := w.join("Ann", source.options(t.TempDir())), w.join("Bob", source.options(t.TempDir()))
		openSession(a, b, nil)
		oldID := a.awaitSessionID()
		require.True(t, api.IsStale(a.try(api.Press{Session: oldID, Button: api.Discard})), "its chain is still there")
		w.replaceChain(source)
		a.restart()
		b.restart()

		dashboard := await(a, offersDiscard)
		require.Contains(t, dashboard.Alarm, "practice chain that this session was played on is gone")
		time.Sleep(time.Minute)
		require.Empty(t, listObjects[api.Notice](a))
		require.NotRegexp(t, "[0-9a-f]{16}", dashboard.Alarm+dashboard.StatusText)
		a.press(api.Discard)
		require.Empty(t, listObjects[api.Dashboard](a))

		b.do(api.StartOver{})
		earlier := await(b, func(e api.BackgroundSession) bool { return e.CanDiscard })
		b.do(api.Press{Session: earlier.Session, Button: api.Discard})
		for _, s := range []*testPlayer{a, b} {
			require.Zero(t, getOldest[api.Safety](s).GuardedCount)
			require.Empty(t, listObjects[api.BackgroundSession](s))
			s.awaitFree()
		}
		status := a.rescan()
		require.Equal(t, 1, status.UncheckedCount)
		require.NotRegexp(t, "[0-9a-f]{16}", status.Problem)
		openSession(a, b, nil)
		keepDealing(a, b, 1)
		requireBothSettled(a, b, engine.ResolvedClean, 1)
	})
}

func TestABotDiscardsASessionWhoseChainIsGone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		a, b := w.join("Ann", source.options(t.TempDir())), w.join("Bob", source.options(""))
		openSession(a, b, nil)
		w.replaceChain(source)
		await(a, offersDiscard)
		var receipt api.Receipt
		player := bot.Bot{Strategy: games.Fixed, Once: true, Report: func(r bot.Result) error { receipt = r.Receipt; return nil }}
		require.ErrorContains(t, player.Run(w.ctx, a), "is gone")
		require.Equal(t, engine.Failed, receipt.End)
		require.NoError(t, bot.Bot{}.Guard(w.ctx, b))
	})
}

func TestARealMoneySessionIsNeverDiscarded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		options := session.Options{Wallets: []wallets.Kind{sessiontest.RealLooking(source)}}
		a, b := w.join("Ann", options), w.join("Bob", options)
		a.challenge(b, api.SessionTerms{MyBuyIn: 1e12}, nil)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		a.awaitPhase(engine.Active)
		w.replaceChain(source)
		require.True(t, a.awaitNotice(api.TopicUnguarded).Alarm)
		require.False(t, offersDiscard(a.dashboard()))
		require.True(t, api.IsStale(a.try(api.Press{Session: a.awaitSessionID(), Button: api.Discard})))
	})
}

func TestARunningWalletMovesToTheChainThatReplacedItsOwn(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		source := newSwitchableSource(w.chain)
		a := w.join("Ann", source.options(""))
		time.Sleep(time.Minute)
		w.replaceChain(source)
		b := w.join("Bob", source.options(""))
		openSession(b, a, nil)
	})
}

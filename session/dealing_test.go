package session_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/engine"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/memhub"
	"hotpotato/session/store"
)

// watchedStore counts commits, and fails them while it is broken.
type watchedStore struct {
	*store.Store
	commits atomic.Int64
	// failFrom, if not zero, is the number of the first commit to fail.
	failFrom atomic.Int64
}

func (s *watchedStore) Commit(batch store.Batch) error {
	if from := s.failFrom.Load(); from != 0 && s.commits.Load()+1 >= from {
		return errDiskFull
	}
	s.commits.Add(1)
	return s.Store.Commit(batch)
}

// holdFrames keeps back whatever is sent, until release.
func (w *world) holdFrames() (release func()) {
	var held []memhub.Packet
	synctest.Wait()
	w.hub.SetInterceptor(func(parcel memhub.Packet) []memhub.Packet {
		held = append(held, parcel)
		return nil
	})
	return func() {
		synctest.Wait()
		w.hub.SetInterceptor(nil)
		for _, parcel := range held {
			w.hub.Inject(parcel)
		}
	}
}

func TestABotDeclinesAHandWhoseSeatsAreOutOfTurn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		var running errgroup.Group
		ctx, stop := context.WithCancel(w.ctx)
		running.Go(func() error { return bot.Bot{Strategy: games.Fixed}.Run(ctx, b.Player) })

		a.ClaimTheOtherSeat()
		a.propose(poker)
		a.awaitNotice(api.TopicHandDeclined)
		a.ClaimTheOtherSeat()
		a.propose(poker)
		a.awaitAsked()
		stop()
		require.ErrorIs(t, running.Wait(), context.Canceled)
	})
}

func TestKeepDealingStaysWithinItsBudget(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const n = 20
		stores := [2]*watchedStore{{Store: store.NewInMemory()}, {Store: store.NewInMemory()}}
		a, b := w.join("Ann", session.Options{Store: stores[0]}), w.join("Bob", session.Options{Store: stores[1]})
		openSession(a, b, nil)
		a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: n + 2})
		b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true})
		startHand(a, b)
		measure := func(hand int) (updates, bytes uint64, commits int64) {
			for range hand {
				a.awaitAsked()
				b.awaitAsked()
				a.do(chooseMove(listObjects[api.Table](a)[0]))
				b.do(chooseMove(listObjects[api.Table](b)[0]))
				synctest.Wait()
			}
			return listObjects[api.Dashboard](a)[0].Updates, a.PeerBytes() + b.PeerBytes(), stores[0].commits.Load() + stores[1].commits.Load()
		}
		updates0, bytes0, commits0 := measure(1)
		updates, bytes, commits := measure(n)
		t.Logf("a hand: %d updates, %d bytes, %.1f commits", (updates-updates0)/n, (bytes-bytes0)/n, float64(commits-commits0)/n)
		require.LessOrEqual(t, updates-updates0, uint64(7*n))
		require.LessOrEqual(t, bytes-bytes0, uint64(2200*n))
		require.LessOrEqual(t, commits-commits0, int64(10*n))

		table := a.awaitAsked()
		require.Equal(t, table.Number-1, table.Previous.Number)
		require.NotNil(t, table.Previous.Outcome, "the last result must still be there to show")
		play(hasFundsReturned, a, b)
		requireBothSettled(a, b, engine.ResolvedClean, n+2)
	})
}

func TestPlayAgainTogetherDealsOneHand(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		var first []games.Side
		for hand := 1; hand <= 4; hand++ {
			a.awaitAsked()
			first = append(first, listObjects[api.Table](a)[0].Turn, listObjects[api.Table](b)[0].Turn)
			play(hands(hand), a, b)
			release := w.holdFrames()
			a.do(api.PlayAgain{State: await[api.BetweenHands](a, nil).State})
			b.do(api.PlayAgain{State: await[api.BetweenHands](b, nil).State})
			release()
			for _, s := range []*testPlayer{a, b} {
				require.Equal(t, hand+1, listObjects[api.Table](s)[0].Number)
				require.Equal(t, 2*poker.Stake, listObjects[api.Dashboard](s)[0].InPlay)
				require.Empty(t, listObjects[api.Choice](s))
				require.Empty(t, listObjects[api.Notice](s))
			}
		}
		require.Equal(t, first[0], first[3], "who goes first must alternate")
		require.Equal(t, first[1], first[2], "who goes first must alternate")
	})
}

func TestAProposalThatLosesACollisionIsRetried(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		release := w.holdFrames()
		a.propose(api.HandTerms{Game: " California poker ", Stake: 300})
		b.propose(api.HandTerms{Game: "calpoker", Stake: 700})
		release()

		// Bob is the initiator and had the potato, so his proposal arrived first.
		require.Empty(t, listObjects[api.Choice](b))
		require.EqualValues(t, 700, a.awaitChoice(api.TopicProposal).Hand.Stake)
		require.EqualValues(t, 300, listObjects[api.BetweenHands](a)[0].LocalProposal.Stake)
		a.answer(api.TopicProposal, api.No)
		b.awaitNotice(api.TopicHandDeclined)
		b.answer(api.TopicProposal, api.Yes)
		require.EqualValues(t, 300, a.awaitAsked().Terms.Stake)
		require.Empty(t, listObjects[api.Notice](b), "a new hand clears the notice of a declined one")
	})
}

func TestWithdrawingAProposal(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		a.propose(poker)
		choice := b.awaitChoice(api.TopicProposal)
		a.do(api.Withdraw{State: listObjects[api.BetweenHands](a)[0].State})
		require.Empty(t, listObjects[api.Choice](b))
		require.True(t, api.IsStale(b.try(api.Answer{Choice: choice.ID, Option: api.Yes})))
		require.Nil(t, listObjects[api.BetweenHands](a)[0].LocalProposal)
		require.Empty(t, listObjects[api.Notice](a))
	})
}

func TestStaleDoubledAndIllegalActionsAreRefused(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		state := await[api.BetweenHands](a, nil).State
		for field, terms := range map[string]api.HandTerms{
			"game":    {Game: "chess", Stake: 1},
			"stake":   {Game: "calpoker", Stake: buyIn + 1},
			"timeout": {Game: "calpoker", Stake: 1, Timeout: 2},
		} {
			requireField(t, field, a.try(api.Propose{State: state, Terms: terms}))
		}
		twice := func(s *testPlayer, action api.Action) {
			t.Helper()
			s.do(action)
			require.True(t, api.IsStale(s.try(action)), "%+v", action)
		}
		twice(a, api.Propose{State: state, Terms: poker})
		twice(b, api.Answer{Choice: b.awaitChoice(api.TopicProposal).ID, Option: api.Yes})

		old := a.awaitAsked()
		for _, illegal := range []referee.Action{{Name: "fold"}, {Name: old.Actions[0].Name, Value: "nonsense"}} {
			err := a.try(api.Play{State: old.State, Action: illegal})
			require.Error(t, err)
			require.False(t, api.IsStale(err))
		}
		twice(a, chooseMove(old))
		twice(b, chooseMove(b.awaitAsked()))
		play(hands(1), a, b)

		startHand(b, a)
		a.awaitAsked()
		require.True(t, api.IsStale(a.try(chooseMove(old))), "a move for the last hand must not be played in this one")
		require.True(t, api.IsStale(a.try(api.Press{Session: "another", Button: api.CashOut})))
		twice(a, api.Press{Session: a.awaitSessionID(), Button: api.LeaveAfterHand})
		require.Error(t, a.try(nil))
	})
}

func requireField(t *testing.T, field string, err error) {
	t.Helper()
	var refusal *api.ActionError
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, field, refusal.Field, refusal.Cause)
}

func TestLeaveAfterThisHand(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true})
		b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true})
		startHand(a, b)
		a.awaitAsked()
		a.press(api.LeaveAfterHand)
		a.press(api.Stay)
		play(hands(1), a, b)
		a.awaitAsked()
		a.press(api.LeaveAfterHand)
		play(hasFundsReturned, a, b)
		requireBothSettled(a, b, engine.ResolvedClean, 2)
		require.Empty(t, listObjects[api.Notice](b))
	})
}

func TestCashesOutWhenNoHandIsAffordable(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		a, b := w.openActiveSession()
		for hand := 1; ; hand++ { // until a hand is not tied
			a.propose(api.HandTerms{Game: "calpoker", Stake: buyIn})
			b.answer(api.TopicProposal, api.Yes)
			play(hands(hand), a, b)
			if listObjects[api.Dashboard](a)[0].Profit != 0 {
				a.awaitNotice(api.TopicSessionOver)
				b.awaitNotice(api.TopicSessionOver)
				requireBothSettled(a, b, engine.ResolvedClean, hand)
				return
			}
		}
	})
}

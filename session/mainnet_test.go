package session_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/chain/sim"
	"hotpotato/chain/wallet"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/catalog"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/bot"
	"hotpotato/session/store"
	"hotpotato/session/wallets"
)

func TestASessionCostsAboutWhatWasQuoted(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		quote := getOldest[api.Wallet](a).Fees
		openSession(a, b, nil)
		require.Greater(t, a.dashboard().FeeReserve, fees.RateHeadroom*quote.DisputeFees)
		keepDealing(a, b, 2)
		requireBothSettled(a, b, engine.ResolvedClean, 2)
		// Only one of the two pays for the close.
		paid := max(a.dashboard().Receipt.Fees, b.dashboard().Receipt.Fees)
		require.InEpsilon(t, float64(quote.SessionFees), float64(paid), 0.25)
	})
}

func TestTheReserveIsAtLeastOnePercentOfTheBuyIn(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		w.buyIn = 50e12
		a, b := w.joinPair()
		a.challenge(b, api.SessionTerms{MyBuyIn: w.buyIn}, nil)
		cost := b.awaitIncomingChallenge().Cost
		require.Equal(t, w.buyIn+w.buyIn/100+getOldest[api.Wallet](b).Fees.PaymentFee, cost)
		b.do(api.AnswerChallenge{ID: b.awaitIncomingChallenge().ID, Accept: true})
		b.awaitPhase(engine.Active)
		b.awaitBalance(wallet.StartingBalance - cost)
	})
}

func TestTermsThatCannotBeEnforcedAreRefusedWithTheMinimum(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.joinPair()
		quote := getOldest[api.Wallet](a).Fees
		await(a, func(p api.LobbyPlayer) bool { return p.ID == b.id && p.UnavailableReason == "" })
		requireMinimum := func(field string, minimum chia.Mojos, err error) {
			t.Helper()
			requireField(t, field, err)
			require.ErrorContains(t, err, "at least "+minimum.FormatIn(chia.Mojo))
		}
		challenge := func(terms api.SessionTerms, hand *api.HandTerms) error {
			return a.try(api.SendChallenge{Player: b.id, Terms: terms, First: hand})
		}
		requireMinimum("my_buy_in", quote.MinBuyIn, challenge(api.SessionTerms{MyBuyIn: quote.MinBuyIn - 1}, nil))
		requireMinimum("their_buy_in", quote.MinBuyIn, challenge(api.SessionTerms{MyBuyIn: w.buyIn, TheirBuyIn: 100}, nil))
		requireMinimum("stake", quote.FindMinHand(poker.Game).Stake, challenge(api.SessionTerms{MyBuyIn: w.buyIn}, &poker))

		w.buyIn = 2e10 // a tenth of which is below every minimum stake but one
		openSession(a, b, nil)
		between := await[api.BetweenHands](a, nil)
		requireMinimum("unit", quote.Schedule.MinUnit(), a.try(api.Propose{State: between.State, Terms: api.HandTerms{Game: "spacepoker", Stake: 1e10, Unit: 1}}))
		for i, compose := range between.Forms {
			require.GreaterOrEqual(t, compose.Terms.Stake, compose.MinStake)
			a.propose(compose.Terms)
			b.answer(api.TopicProposal, api.Yes)
			play(hands(i+1), a, b)
		}
	})
}

func TestNoHandStartsThatTheReserveCannotDefend(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		w.chain.SetCongestion(200)
		require.NoError(t, w.chain.Farm(1))
		synctest.Wait()
		a.propose(w.hand)
		require.Contains(t, a.awaitNotice(api.TopicHandDeclined).Text, "fee reserve holds")
		require.Empty(t, listObjects[api.Choice](b))
		require.Equal(t, engine.Active, a.dashboard().Phase, "high fees end no session")
	})
}

// unreliableSource can answer every coin lookup with nothing, or with an error.
type unreliableSource struct {
	*sim.Node
	empty, failing atomic.Bool
}

func (s *unreliableSource) filter(records []chia.CoinRecord, err error) ([]chia.CoinRecord, error) {
	switch {
	case s.failing.Load():
		return nil, errors.New("the node is down")
	case s.empty.Load():
		return nil, nil
	}
	return records, err
}

func (s *unreliableSource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return s.filter(s.Node.CoinsByID(ctx, ids))
}

func (s *unreliableSource) CoinsByParent(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	return s.filter(s.Node.CoinsByParent(ctx, ids))
}

// failoverWallet is the Simulator wallet on an honest chain, with a list of sources for its sessions.
type failoverWallet struct {
	wallets.Simulator
	sources []failover.NamedSource
}

func (f failoverWallet) Chain(wallets.Config) (chain.Source, error) {
	return failover.New(f.sources...), nil
}

func (f failoverWallet) Connect(_ context.Context, config wallets.Config, _ chain.Source, _ func(string, string)) (chain.Wallet, error) {
	return wallet.NewPractice(config.Seed, f.Source), nil
}

func (w *world) joinWithSources(alias string, sources ...failover.NamedSource) *testPlayer {
	return w.join(alias, session.Options{Wallets: []wallets.Kind{failoverWallet{wallets.Simulator{Source: w.chain}, sources}}})
}

func TestASourceThatShowsNoCoinsEndsNothing(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		source := &unreliableSource{Node: w.chain}
		a, b := w.joinWithSources("Ann", failover.NamedSource{Name: "home", Source: source}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		source.empty.Store(true)
		emptiedAt := time.Now()
		require.True(t, a.awaitNotice(api.TopicCoinMissing).Alarm)
		require.Less(t, time.Since(emptiedAt), 2*sim.DefaultBlockTime, "at the next block")

		b.propose(w.hand)
		time.Sleep(10 * engine.FinalityDepth * sim.DefaultBlockTime)
		require.Equal(t, engine.Active, a.dashboard().Phase)
		require.Empty(t, listObjects[api.Choice](a), "no new hand")

		source.empty.Store(false)
		a.answer(api.TopicProposal, api.Yes)
		require.Empty(t, listObjects[api.Notice](a))
		play(hands(1), a, b)
		a.press(api.CashOut)
		requireBothSettled(a, b, engine.ResolvedClean, 1)
	})
}

func TestTheOtherSourcesAreAskedForAMissingCoin(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		source := &unreliableSource{Node: w.chain}
		a := w.joinWithSources("Ann", failover.NamedSource{Name: "home", Source: source}, failover.NamedSource{Name: "spare", Source: w.chain})
		b := w.join("Bob", session.Options{})
		openSession(a, b, nil)
		source.empty.Store(true)
		await(a, func(d api.Dashboard) bool { return strings.Contains(d.Alarm, "guarded through spare") })
		require.Empty(t, listObjects[api.Notice](a))
		keepDealing(a, b, 1)
		requireBothSettled(a, b, engine.ResolvedClean, 1)
	})
}

func TestAHandFinishesButNoneStartsWhileTheChainCannotBeRead(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		source := &unreliableSource{Node: w.chain}
		a, b := w.joinWithSources("Ann", failover.NamedSource{Name: "home", Source: source}), w.join("Bob", session.Options{})
		openSession(a, b, nil)
		a.do(api.KeepDealing{Session: a.awaitSessionID(), On: true, Hands: 2})
		b.do(api.KeepDealing{Session: b.awaitSessionID(), On: true, Hands: 2})
		startHand(a, b)
		a.awaitAsked()
		source.failing.Store(true)
		await(a, func(d api.Dashboard) bool { return d.Alarm != "" })
		play(hands(1), a, b)
		time.Sleep(time.Minute)
		require.Equal(t, 1, getOldest[api.Table](a).Number)
		require.Contains(t, a.dashboard().StatusText, "No new hand")

		source.failing.Store(false)
		play(hasFundsReturned, a, b)
		requireBothSettled(a, b, engine.ResolvedClean, 2)
	})
}

// publishBackup has s take the session on chain from an old copy of its profile.
func (s *testPlayer) publishBackup(backup string) {
	s.restore(backup)
	s.do(api.Press{Session: s.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
}

func TestAnOldStateIsPreemptedWhileTheDiskIsFull(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		disk := &watchedStore{Store: store.NewInMemory()}
		a, b := w.join("Ann", session.Options{Store: durableStore{disk}}), w.join("Bob", session.Options{Dir: t.TempDir()})
		openSession(a, b, nil)
		backup := b.backUp()
		startHand(a, b)
		play(hands(1), a, b)
		due := a.dashboard().LocalBalance
		require.NotEqual(t, w.buyIn, due)

		disk.failFrom.Store(1)
		b.publishBackup(backup)
		await(a, func(d api.Dashboard) bool { return d.Receipt != nil })
		require.NotEmpty(t, getOldest[api.Safety](a).StorageError)
		require.Equal(t, due, a.dashboard().Receipt.Payout)

		a.restart() // with nothing of the dispute on disk
		disk.failFrom.Store(0)
		require.Equal(t, due, a.requireSettled(engine.ResolvedUnrolled).Payout)
	})
}

func TestALowReserveIsToppedUpWithAnAlarm(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.openActiveSession()
		startHand(a, b)
		a.awaitAsked()
		reserve := a.dashboard().FeeReserve
		require.NoError(t, b.Close())
		w.chain.SetCongestion(300)
		a.do(api.Press{Session: a.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		require.True(t, a.awaitNotice(api.TopicReserveLow).Alarm)
		play(hasFundsReturned, a)
		receipt := a.requireSettled(engine.ResolvedUnrolled)
		require.Equal(t, w.buyIn+w.hand.Stake, receipt.Payout)
		require.Greater(t, receipt.Fees, reserve)
		require.Empty(t, listObjects[api.Notice](a))
		b.open()
	})
}

func TestAForgottenHandInAnOldStateIsClaimed(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{Dir: t.TempDir()})
		openSession(a, b, nil)
		const stack, ante = 5e11, 5e10
		w.hand = api.HandTerms{Game: "spacepoker", Stake: stack, Unit: ante}
		startHand(a, b)
		synctest.Wait()
		backup := b.backUp()
		play(hands(1), a, b)
		w.hand = api.HandTerms{Game: "krunk", Stake: 1e10}
		startHand(a, b)
		play(hands(2), a, b)
		due := a.dashboard().LocalBalance

		require.NoError(t, a.Close())
		b.publishBackup(backup)
		b.awaitPhase(engine.ResolvedUnrolled)
		require.NoError(t, b.Close())
		a.open()
		receipt := a.requireSettled(engine.ResolvedStale)
		require.GreaterOrEqual(t, receipt.Payout, w.buyIn-ante, "the stack in the game coin comes back")
		require.Equal(t, due-min(due, receipt.Payout), receipt.Loss)
		b.open()
	})
}

func TestTheReceiptShowsWhatAnOldStateCost(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		seats := [2]*testPlayer{w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{Dir: t.TempDir()})}
		openSession(seats[0], seats[1], nil)
		backups := map[*testPlayer]string{seats[0]: seats[0].backUp(), seats[1]: seats[1].backUp()}
		for count := 1; seats[0].dashboard().Profit == 0; count++ { // a tie moves no money
			startHand(seats[0], seats[1])
			play(hands(count), seats[:]...)
		}
		winner, loser := seats[0], seats[1]
		if winner.dashboard().Profit < 0 {
			winner, loser = loser, winner
		}
		require.NoError(t, winner.Close())
		loser.publishBackup(backups[loser])
		loser.awaitPhase(engine.ResolvedUnrolled)
		winner.open()
		require.Equal(t, w.hand.Stake, winner.requireSettled(engine.ResolvedStale).Loss)
	})
}

func TestAnHonestOpponentWhoIsOneStateBehindIsNotAccused(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{}), w.join("Bob", session.Options{Dir: t.TempDir()})
		openSession(a, b, nil)
		startHand(a, b)
		b.do(chooseMove(b.awaitAsked()))
		knownUpdates := b.dashboard().Updates
		require.NoError(t, b.Close())
		a.do(chooseMove(a.awaitAsked()))
		a.do(api.Press{Session: a.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		a.awaitPhase(engine.ResolvedUnrolled)

		// Bob gets Ann's last message before he sees the chain.
		source := &unreliableSource{Node: w.chain}
		source.failing.Store(true)
		b.options.Wallets = []wallets.Kind{wallets.Simulator{Source: source}}
		b.open()
		await(b, func(d api.Dashboard) bool { return d.Updates > knownUpdates })
		source.failing.Store(false)
		play(hasFundsReturned, a, b)
		requireBothSettled(a, b, engine.ResolvedUnrolled, 1)
	})
}

func TestThePlayerIsToldWhenItIsSafeToLeave(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", session.Options{Dir: t.TempDir()}), w.join("Bob", session.Options{Dir: t.TempDir()})
		openSession(a, b, nil)
		require.NoError(t, b.Close()) // its agree would end the session at once
		a.do(api.Press{Session: a.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		a.awaitPhase(engine.Unrolling)
		require.False(t, getOldest[api.Safety](a).SafeToLeave, "the unroll is not deep yet")
		await(a, func(s api.Safety) bool { return s.SafeToLeave })
		require.Contains(t, a.dashboard().StatusText, "safe to close")

		require.NoError(t, a.Close())
		b.open()
		b.awaitPhase(engine.Unrolling)
		require.False(t, getOldest[api.Safety](b).SafeToLeave)
		b.requireSettled(engine.ResolvedUnrolled)
		a.open()
		require.Equal(t, w.buyIn, a.requireSettled(engine.ResolvedUnrolled).Payout)
	})
}

func TestABotIsFreeAgainAfterAnOpponentLeavesTheSmallestHand(t *testing.T) {
	inMainnetWorld(t, func(t *testing.T, w *world) {
		house, visitor := w.joinPair()
		ctx, cancel := context.WithCancel(w.ctx)
		stopped := make(chan error)
		go func() { stopped <- bot.Bot{Strategy: games.House, PeerTimeout: 5 * time.Minute}.Run(ctx, house.Player) }()
		defer func() { cancel(); require.ErrorIs(t, <-stopped, context.Canceled) }()

		quote := getOldest[api.Wallet](visitor).Fees
		smallest := quote.FindMinHand(catalog.Standard()[0].Info().Name)
		visitor.challenge(house, api.SessionTerms{MyBuyIn: quote.MinBuyIn}, &smallest)
		visitor.awaitAsked()
		require.NoError(t, visitor.Close())

		receipt := house.requireSettled(engine.ResolvedUnrolled)
		require.Equal(t, referee.OpponentTimedOut, house.dashboard().Games[0].End)
		require.Greater(t, receipt.Won, int64(receipt.Fees), "enforcing the hand was worth its fees")
		house.awaitFree()
		visitor.open()
	})
}

package table_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/table"
)

func TestOpeningDebitsTheBuyInAndTheReserve(t *testing.T) {
	f := newActiveFixture(t)
	require.Equal(t, []chia.Mojos{aliceBuyIn, bobBuyIn}, []chia.Mojos{f.alice.Status.LocalBalance, f.alice.Status.RemoteBalance})
	require.Equal(t, walletBalance-aliceBuyIn-feeReserve, f.chain.Balance(f.alice.Payout))
	require.Equal(t, walletBalance-bobBuyIn-feeReserve, f.chain.Balance(f.bob.Payout))
	require.True(t, f.alice.records.Setup.InHistory)
	requireStale(t, f.alice.CheckPress(api.Press{Button: api.Cancel}, f.now), "that button is not available now")
}

func TestCancelledOpeningCancelsTheInvitationWithoutANotice(t *testing.T) {
	f := newFixture(t)
	f.pressButton(f.alice, api.Cancel)
	f.alice.Advance(f.now)
	effects := f.alice.TakeEffects()
	require.Equal(t, engine.Failed, f.alice.Status.Phase)
	require.True(t, effects.CancelInvitation)
	require.NotContains(t, effects.Notices, notices.Notice{Kind: notices.NotOpened})
	require.Empty(t, f.alice.TakeOutbox().Frames)
}

func TestCashOutPaysTheResultOfTheHand(t *testing.T) {
	f := newActiveFixture(t)
	f.startHand()
	f.pressButton(f.alice, api.LeaveAfterHand)
	f.exchangeFrames()
	require.False(t, f.alice.IsClosing(), "the hand is live")
	f.finishHand()
	profit := f.alice.Hands.ComputeProfit()
	require.Contains(t, []int64{-100, 100}, profit, "the seeds must not produce a tie")
	require.Equal(t, -profit, f.bob.Hands.ComputeProfit())

	f.farmUntil(func() bool { return f.alice.IsArchived() && f.bob.IsArchived() })
	for e, net := range map[*endpoint]int64{f.alice: profit, f.bob: -profit} {
		require.Len(t, e.finishedGames, 1)
		require.Equal(t, net, e.finishedGames[0].Result.Net())
		require.EqualValues(t, int64(walletBalance)+net, f.chain.Balance(e.Payout))
		f.restart(e)
		require.True(t, e.IsArchived())
		require.Equal(t, engine.ResolvedClean, e.Status.Phase)
		require.EqualValues(t, int64(e.Terms.MyBuyIn)+net, e.Status.Payout)
		require.Equal(t, 1, e.CountValidHands())
		require.Zero(t, e.ComputeExposure())
		require.Empty(t, e.notices)
	}
}

func TestGoingOnChainNotifiesOnlyThePeerAndReturnsBothBuyIns(t *testing.T) {
	f := newActiveFixture(t)
	f.pressButton(f.alice, api.GoOnChain)
	f.farmUntil(func() bool { return f.alice.Status.FundsReturned && f.bob.Status.FundsReturned })
	require.Empty(t, f.alice.notices)
	require.Contains(t, f.bob.notices, notices.Notice{Kind: notices.OnChain})
	for _, e := range []*endpoint{f.alice, f.bob} {
		require.Equal(t, engine.ResolvedUnrolled, e.Status.Phase)
		require.Equal(t, walletBalance, f.chain.Balance(e.Payout))
		require.Equal(t, api.PeerDead, e.PeerLiveness(f.now))
	}
}

func TestRestoredSessionSignsNothingUntilItHasASnapshotAndAFrame(t *testing.T) {
	observeChain := func(f *fixture, e *endpoint) { f.observeChain(e) }
	receiveKeepalive := func(f *fixture, _ *endpoint) {
		f.alice.Retransmit(f.now)
		f.bob.Retransmit(f.now)
		f.exchangeFrames()
	}
	for name, inputs := range map[string][2]func(*fixture, *endpoint){
		"snapshot first": {observeChain, receiveKeepalive},
		"frame first":    {receiveKeepalive, observeChain},
	} {
		t.Run(name, func(t *testing.T) {
			f := newActiveFixture(t)
			f.startHand()
			// The restored session has the potato and a move to make, so only its pause prevents an update.
			e, peer := f.alice, f.bob
			if !e.Hands.Current.Games[0].Hand.IsOurTurn() {
				e, peer = peer, e
			}
			require.True(t, e.Status.HasPotato)
			updateCount := e.Status.UpdateCount
			f.restart(e)
			require.NoError(t, e.Play(e.choosePlay(), f.now))
			inputs[0](f, e)
			e.Advance(f.now)
			require.Equal(t, updateCount, e.Status.UpdateCount)

			inputs[1](f, e)
			f.exchangeFrames()
			require.Greater(t, e.Status.UpdateCount, updateCount)
			require.NoError(t, peer.Play(peer.choosePlay(), f.now))
			f.exchangeFrames()
			require.Equal(t, 1, e.CountValidHands())
		})
	}
}

func TestWakeSuspendsSigningUntilTheNextSnapshot(t *testing.T) {
	f := newActiveFixture(t)
	f.startHand()
	updateCount := f.alice.Status.UpdateCount
	f.alice.HandleWake()
	f.bob.HandleWake()
	f.finishHand()
	require.Equal(t, []uint64{updateCount, updateCount}, []uint64{f.alice.Status.UpdateCount, f.bob.Status.UpdateCount})

	f.observeChain(f.alice)
	f.observeChain(f.bob)
	f.exchangeFrames()
	require.Equal(t, 1, f.alice.CountValidHands())
}

func TestRestoringOldRecordsReportsPossibleDataLoss(t *testing.T) {
	f := newActiveFixture(t)
	backup := f.alice.records
	f.startHand()
	f.alice.records = backup
	f.restart(f.alice)
	f.bob.Retransmit(f.now)
	f.exchangeFrames()
	require.Equal(t, []notices.Notice{{Kind: notices.PossibleDataLoss}}, f.alice.notices)
	require.False(t, f.alice.IsBetweenHands())
	require.True(t, api.IsStale(f.alice.CheckPress(api.Press{Button: api.GoOnChain, Automatic: true}, f.now)))
	require.NoError(t, f.alice.CheckPress(api.Press{Button: api.GoOnChain}, f.now))
}

func TestOnlyAPersonAgreesToAnUnrollAfterPossibleDataLoss(t *testing.T) {
	f := newActiveFixture(t)
	backup := f.alice.records
	f.startHand()
	f.alice.records = backup
	f.restart(f.alice)
	f.bob.Retransmit(f.now)
	f.exchangeFrames()
	require.False(t, f.alice.Allows(api.Agree, f.now))
	f.pressButton(f.bob, api.GoOnChain)
	f.farmUntil(func() bool { return f.alice.Status.NeedsConsent })
	maturity := f.alice.Status.Wait.Until

	require.True(t, api.IsStale(f.alice.CheckPress(api.Press{Button: api.Agree, Automatic: true}, f.now)))
	f.pressButton(f.alice, api.Agree)
	f.farmUntil(func() bool { return f.alice.Status.Phase == engine.ResolvedUnrolled })
	require.Less(t, f.alice.Chain.Height, maturity)
}

func TestExposureIncludesTheStakeAndTheTimeoutOfALiveHand(t *testing.T) {
	f := newActiveFixture(t)
	require.Equal(t, table.Exposure{NeedsGuard: true, MaxOfflineBlocks: unrollTimeout, Locked: bobBuyIn}, f.bob.ComputeExposure())
	f.startHand()
	require.Equal(t, bobBuyIn-pokerTerms.Stake, f.bob.Status.LocalBalance)
	require.Equal(t, table.Exposure{NeedsGuard: true, MaxOfflineBlocks: pokerTerms.Timeout, Locked: bobBuyIn}, f.bob.ComputeExposure())
}

func TestUnreadableChainRaisesOneAlarmAfterThirtySeconds(t *testing.T) {
	f, readErr := newActiveFixture(t), errors.New("connection refused")
	listNoticesAfter := func(delay time.Duration) []notices.Notice {
		f.alice.HandleChainError(readErr, f.now.Add(delay))
		return f.alice.TakeEffects().Notices
	}
	require.Empty(t, listNoticesAfter(0))
	require.Empty(t, listNoticesAfter(29*time.Second))
	require.Equal(t, []notices.Notice{{Kind: notices.ChainUnreadable, Err: readErr}}, listNoticesAfter(30*time.Second))
	require.Empty(t, listNoticesAfter(time.Minute))

	f.observeChain(f.alice)
	require.Equal(t, []notices.Notice{{Kind: notices.Retracted, Topic: api.TopicUnguarded}}, f.alice.TakeEffects().Notices)
	require.False(t, f.alice.HasChainProblem())
}

func TestAFinalizedSessionKeepsWatchingForAnUnansweredTopUp(t *testing.T) {
	f := newScaledFixture(t, sim.MainnetRules, 1e8, 30)
	alice := f.alice
	f.farmUntil(func() bool { return alice.IsActive() && f.bob.IsActive() })
	f.now = f.now.Add(time.Hour) // the buy-in's request no longer counts
	f.chain.SetCongestion(80)
	f.pressButton(alice, api.GoOnChain)
	f.farmUntil(func() bool { return len(alice.topUps) > 0 })
	f.chain.SetCongestion(0)
	f.farmUntil(func() bool { return alice.Status.Resolved })
	f.farmUntil(func() bool { return alice.Status.Finalized })
	require.False(t, alice.IsArchived())
	require.Contains(t, alice.Watch().PuzzleHashes, alice.topUps[0].PuzzleHash)

	f.now = f.now.Add(time.Hour)
	f.farmUntil(alice.IsArchived)
	require.True(t, alice.archived.Channel.PaymentMayArrive)
}

func TestARevivedSessionIgnoresFramesAndSendsNone(t *testing.T) {
	f := newActiveFixture(t)
	alice := f.alice
	f.bob.Retransmit(f.now)
	sealedFrame := f.flush(f.bob)[0]
	f.pressButton(alice, api.CashOut)
	f.farmUntil(alice.IsArchived)

	var err error
	alice.Session, err = table.Revive(alice.config, *alice.archived, api.WalletChoice{}, f.now)
	require.NoError(t, err)
	require.False(t, alice.Deliver(alice.Peer.ID, sealedFrame, f.now))
	alice.Retransmit(f.now)
	require.Empty(t, f.listTransmissionTicks(alice, 20))
	require.False(t, alice.Status.PossibleDataLoss, "the frame acknowledges messages that a new transport has not sent")

	f.restart(alice)
	require.False(t, alice.Deliver(alice.Peer.ID, sealedFrame, f.now))
	f.farmUntil(alice.IsArchived)
	require.Equal(t, walletBalance, f.chain.Balance(alice.Payout))
}

func TestThePaymentRequestComesAgainAfterARestartUntilItIsAnswered(t *testing.T) {
	f := newFixture(t)
	alice := f.alice
	f.exchangeFrames()
	f.observeChain(alice)
	alice.Advance(f.now)
	request := alice.PendingPayment()
	require.Equal(t, aliceBuyIn+feeReserve, request.Amount)
	f.storeRecords(alice)
	f.restart(alice)
	alice.Advance(f.now)
	require.Equal(t, request, alice.PendingPayment())
	f.flush(alice)
	require.Nil(t, alice.PendingPayment())
}

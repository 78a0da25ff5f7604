package dispute

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

// planUnroll handles an unspent unroll coin. It plans even if it returns an error, since a preempt
// must not wait for a source that omits the latch.
func (p *planner) planUnroll(unroll puzzles.Unroll, record chia.CoinRecord) (err error) {
	p.Stage, p.DefenseCost, p.LiveGameCount = StageUnrolling, p.costs().Finish+p.sumOffChainGameCosts(), len(p.channel.Games)
	var latch chia.CoinRecord
	if !unroll.Channel.Set.IsV1() {
		latch, err = p.chain.findChild(p.chain.Coins[record.Parent].Coin, unroll.Latch().Output())
		p.LatchBroken = latch.Spent != 0 // a release would have spent the unroll coin too
	}
	if p.PeerUnrolled && unroll.State.Sequence < p.channel.PeerSignedState.Sequence {
		p.planPreempt(unroll, record, latch)
	} else {
		p.planPayout(unroll, record, err == nil)
	}
	return err
}

func (p *planner) planPreempt(unroll puzzles.Unroll, record, latch chia.CoinRecord) {
	risk := p.channel.MaxPayout - min(p.channel.MaxPayout, p.findBalance(unroll.State))
	// A source could invent a break, or a reorg undo it. So until the timeout we rely on one only if it
	// is deep, and the time could bring us a later state than we hold.
	timeout := unroll.Channel.Timeout
	deadline := record.Confirmed + timeout
	isBreakDeep := p.chain.Height >= latch.Spent+p.channel.ConfirmationDepth
	if p.LatchBroken && (p.chain.TxHeight >= deadline || p.channel.PossiblyOld && isBreakDeep) {
		deadline = record.Confirmed + puzzles.LatchExpiry
	}
	// A late preempt wins if it confirms before the finish. A finish that blocks it in the mempool
	// is paid for only after another timeout, so that the old state's share is not frozen for good.
	p.addChannelSpend(PurposePreempt, unroll.Preempt(record.Coin, p.channel.PeerSignedState), fees.Terms{
		StartHeight: record.Confirmed, Deadline: deadline, ValueAtRisk: risk,
		Exclusive: risk > 0 && p.chain.TxHeight < deadline+timeout,
	})
	p.Wait = Wait{What: AwaitPreempt, Until: deadline}
}

// planPayout makes the outputs of a published state that we cannot preempt, by the earliest spend
// that is valid. isLatchShown is false if the snapshot omits the latch.
func (p *planner) planPayout(unroll puzzles.Unroll, record chia.CoinRecord, isLatchShown bool) {
	isV1, height := unroll.Channel.Set.IsV1(), p.chain.TxHeight
	maturity, lateAgreeHeight := record.Confirmed+unroll.Channel.Timeout, record.Confirmed+2*unroll.Channel.Timeout
	expiry := record.Confirmed + puzzles.LatchExpiry

	canAgree := p.PeerUnrolled && !isV1
	agrees := canAgree && p.isAgreeable(unroll.State, record.ID(), isLatchShown)
	if canAgree && !agrees {
		p.NeedsConsent, p.PublishedBalance = true, p.findBalance(unroll.State)
	}

	p.Wait = Wait{What: AwaitConfirmation}
	switch {
	case !isV1 && height >= expiry:
		p.addChannelSpend(PurposeFinish, unroll.FinishWithoutLatch(record.Coin), fees.Terms{})
	case agrees && (height < maturity || height >= lateAgreeHeight):
		// The late form also gets past a break that holds the latch in the mempool.
		p.addChannelSpend(PurposeAgree, unroll.Agree(record.Coin, height >= maturity), fees.Terms{})
	case p.LatchBroken && agrees:
		p.Wait = Wait{What: AwaitUnroll, Until: lateAgreeHeight}
	case p.LatchBroken && canAgree:
		p.Wait = Wait{What: AwaitConsent, Until: expiry}
	case p.LatchBroken:
		p.Wait = Wait{What: AwaitUnroll, Until: expiry}
	case height < maturity:
		p.Wait = Wait{What: AwaitUnroll, Until: maturity}
	default:
		p.addChannelSpend(PurposeFinish, unroll.Finish(record.Coin), fees.Terms{})
		if !isV1 {
			p.Spends[0].Release = new(unroll.Latch().Release(record.Coin))
		}
		if canAgree && height >= lateAgreeHeight { // a break may hold the latch in the mempool for good
			p.Wait = Wait{What: AwaitConsent, Until: expiry}
		}
	}
}

// isAgreeable reports whether we may agree to published, which is the state of the unroll coin with coinID.
func (p *planner) isAgreeable(published puzzles.State, coinID chia.Hash, isLatchShown bool) bool {
	return isLatchShown && p.isDataCurrent(published) || p.channel.ConsentedCoinID == coinID
}

// isDataCurrent reports whether nothing suggests that we have lost a later state than published: a
// break does, and so does a state that we do not remember signing.
func (p *planner) isDataCurrent(published puzzles.State) bool {
	return !p.channel.PossiblyOld && !p.LatchBroken && published.Sequence <= p.channel.Sequence
}

// findBalance returns what state pays us outside any game.
func (p *planner) findBalance(state puzzles.State) chia.Mojos {
	for _, output := range state.Outputs {
		if output.PuzzleHash == p.payoutPuzzleHash() {
			return output.Amount
		}
	}
	return 0
}

package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
)

// A planner recomputes every on-chain action from the stored records and the latest snapshot.
type planner struct {
	endpoint *endpoint
	opening  *openingState
	offChain *offChainState
	closing  *closeState
	out      *outputBuffer

	funder   *funder
	opener   *opener
	closer   *closer
	defender *defender
	pusher   *pusher
	sweeper  *sweeper

	snapshot *chia.Snapshot // nil until the chain has been seen since starting
	paused   bool
}

func (r *planner) buildWatch() chia.Watch {
	watch := chia.Watch{Payouts: []chia.Hash{r.endpoint.config.PayoutPuzzleHash}}
	// Anyone can flood our key with dust, and make it slow to read. So while there may be a channel
	// to defend, we follow only the descendants of coins that we know.
	if r.funder.localContribution() == nil || r.closing.ScanKeyCoins || r.closing.TopUps.hasUnidentified() {
		watch.PuzzleHashes = []chia.Hash{r.endpoint.keys.keyedHash}
	}
	if contribution := r.funder.peerContribution(); contribution != nil {
		watch.Coins = []chia.Hash{contribution.Coin.ID()}
	}
	if coin, ok := r.funder.channelCoin(); ok {
		stakeCoin := r.funder.localContribution().Coin
		watch.Families = append([]chia.Hash{coin.ID(), stakeCoin.ID()}, r.closing.TopUps.listCoinIDs()...)
		watch.Spends = []chia.Hash{stakeCoin.Parent}
		watch.Payouts = append(watch.Payouts, r.endpoint.peer().Payout)
	}
	if r.endpoint.config.Network.HasMainnetRules() {
		watch.Mempool = slices.SortedFunc(maps.Keys(r.closing.Bids), func(a, b chia.Hash) int { return slices.Compare(a[:], b[:]) })
	}
	return watch
}

// replan replaces the pushes of the output, and the stored chain status.
func (r *planner) replan() {
	if r.snapshot == nil {
		return
	}
	r.out.pushes = nil
	p := &chainPlan{Chain: dispute.NewChain(r.snapshot), schedule: r.feeSchedule(), isPaused: r.paused}
	if r.endpoint.config.Network.HasMainnetRules() {
		p.confirmationDepth = ConfirmationDepth
	}
	var keyErr error
	p.keyCoins, keyErr = dispute.ScanKeyCoins(p.Chain, r.endpoint.keys.keyedHash)
	err := errors.Join(keyErr, r.planChannel(p))
	r.closing.TopUps.planPayments(p)
	if err == nil {
		r.pusher.requestSplit(p)
		r.pusher.requestAbandonedBids(p)
	}
	requiredReserve := r.pusher.pushRequests(p, err == nil)
	if err != nil {
		// The planned spends are in the output, but nothing is concluded from an incomplete snapshot.
		if r.closing.LastStatus.CoinMissing = errors.Is(err, dispute.ErrCoinMissing); !r.closing.LastStatus.CoinMissing {
			r.out.reportProblem(err)
		}
		return
	}
	r.defender.updateReserveStatus(p, requiredReserve, r.opening.Funded)
	r.sweeper.planSweep(p)
	r.closing.LastStatus = p.status
}

func (r *planner) feeSchedule() fees.Schedule {
	if r.snapshot == nil {
		return r.endpoint.newSchedule(0)
	}
	return r.endpoint.newSchedule(r.snapshot.FeeRate)
}

func (r *planner) planChannel(p *chainPlan) error {
	coin, known := r.funder.channelCoin()
	record, funded := p.Coins[coin.ID()]
	if !known || !funded {
		return r.planFunding(p, coin)
	}
	r.opening.Funded = true
	if record.Spent != 0 {
		r.closer.markChannelCoinSpent()
	}
	err := r.defender.planDispute(p, record)
	// An input that is shown unspent means that the peer has funded the channel without our contribution.
	if stakeID := r.funder.localContribution().Coin.ID(); p.Coins[stakeID].Spent == 0 && r.funder.checkFunding(p) == dispute.FundingUnexplained {
		err = errors.Join(err, fmt.Errorf("%w: the spend of stake coin %v", dispute.ErrCoinMissing, stakeID))
	}
	return err
}

// planFunding covers the opening, and a reorg that undoes it. A channel that has been seen is funded
// again for as long as that is possible, and is failed only on positive evidence.
func (r *planner) planFunding(p *chainPlan, coin chia.Coin) error {
	if contribution := r.funder.localContribution(); contribution != nil {
		p.fundingFailureUnproven = r.funder.checkFunding(p) == dispute.FundingUnexplained
		if r.opening.Funded && p.fundingFailureUnproven {
			return fmt.Errorf("%w: channel coin %v", dispute.ErrCoinMissing, coin.ID())
		}
		if p.TxHeight >= contribution.Expiry {
			p.status.FundingVoidHeight = cmp.Or(r.closing.LastStatus.FundingVoidHeight, p.Height)
			p.lastEventHeight = p.status.FundingVoidHeight
			if r.opening.Funded && p.Height < p.computeFinalityHeight() {
				p.status.Wait = Wait{What: AwaitConfirmation, Until: p.computeFinalityHeight()}
				return nil
			}
		}
	}
	if !r.closing.ForceCloseRequested || r.opening.Funded {
		var failureCause string
		if p.status.Wait, failureCause = r.opener.advance(p); failureCause != "" {
			r.closer.failChannel(failureCause)
		}
	}
	if p.status.Wait.What == AwaitNothing {
		p.status.Resolved = true
		for i := range r.offChain.games {
			r.offChain.games[i].cancel(r.out)
		}
	}
	return nil
}

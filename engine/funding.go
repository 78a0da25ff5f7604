package engine

import (
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/wire"
)

// maxPaymentRunCost bounds the time spent on running a wallet's payment. It allows for some hundreds
// of inputs.
const maxPaymentRunCost = 100_000_000

// openingState is the stored record of how far the funding has come.
type openingState struct {
	// Deadline is the height at which the current step times out, or 0 if it has just begun.
	Deadline uint32          `cbor:"1,keyasint,omitempty"`
	Request  *PaymentRequest `cbor:"2,keyasint,omitempty"`
	Payment  *Payment        `cbor:"3,keyasint,omitempty"`
	// Refused says that the wallet surely paid nothing.
	Refused bool `cbor:"4,keyasint,omitempty"`
	// Ready says that the receiver has announced its payment to the initiator.
	Ready         bool                         `cbor:"5,keyasint,omitempty"`
	Contributions [2]*wire.FundingContribution `cbor:"6,keyasint"`
	// Funded says that the channel coin has been seen.
	Funded bool `cbor:"7,keyasint,omitempty"`
}

// isComplete reports whether the record will never change again.
func (o *openingState) isComplete() bool {
	return o.Funded && o.Payment != nil && o.Contributions[Initiator] != nil && o.Contributions[Receiver] != nil
}

// A funder builds and checks the spends that make the channel coin.
type funder struct {
	endpoint *endpoint
	opening  *openingState // only read
	out      *outputBuffer

	cachedChannelCoin *chia.Coin
}

func (f *funder) localContribution() *wire.FundingContribution {
	return f.opening.Contributions[f.endpoint.config.Side]
}

func (f *funder) peerContribution() *wire.FundingContribution {
	return f.opening.Contributions[f.endpoint.config.Side.Other()]
}

// buildLauncher derives the launcher from the initiator's stake coin, which is contribution's if
// side is Initiator.
func (f *funder) buildLauncher(side Side, contribution wire.FundingContribution) puzzles.Launcher {
	if side != Initiator {
		contribution = *f.opening.Contributions[Initiator]
	}
	return puzzles.Launcher{Set: f.endpoint.version.Puzzles, Parent: contribution.Coin.ID(), Channel: f.endpoint.params.output}
}

// channelCoin is known once our contribution is signed. Before that, it cannot exist.
func (f *funder) channelCoin() (chia.Coin, bool) {
	if f.localContribution() == nil {
		return chia.Coin{}, false
	}
	if f.cachedChannelCoin == nil {
		f.cachedChannelCoin = new(f.buildLauncher(f.endpoint.config.Side, *f.localContribution()).ChannelCoin())
	}
	return *f.cachedChannelCoin, true
}

// buildStakeSpend spends side's stake coin. It is valid only with the expected channel coin, and
// until contribution.Expiry.
func (f *funder) buildStakeSpend(side Side, contribution wire.FundingContribution) puzzles.Spend {
	launcher := f.buildLauncher(side, contribution)
	conditions := []*clvm.Node{launcher.Assert(), chia.AssertBeforeHeight(contribution.Expiry)}
	if side == Initiator {
		conditions = append(conditions, launcher.Create())
	}
	if contribution.Fee > 0 {
		conditions = append(conditions, chia.ReserveFee(contribution.Fee))
	}
	for _, amount := range f.splitReserve(contribution.Coin.Amount - f.endpoint.config.Terms.Stakes[side] - contribution.Fee) {
		conditions = append(conditions, chia.CreateCoin(contribution.Coin.PuzzleHash, amount))
	}
	return puzzles.Keyed{Set: f.endpoint.version.Puzzles, Key: f.endpoint.params.puzzle.Players[side].SpendKey}.Spend(contribution.Coin, conditions...)
}

// splitReserve returns the amounts of the reserve's first coins. Each spend in flight needs its own
// coin, so protocol.V1 makes four. Later versions make one, and split it only in a dispute.
func (f *funder) splitReserve(reserve chia.Mojos) []chia.Mojos {
	if f.endpoint.isV1() {
		return fees.SplitAmount(reserve, 4)
	}
	return fees.SplitAmount(reserve, 1)
}

// listReserveCoins returns the coins that our stake spend creates for the fee reserve.
func (f *funder) listReserveCoins() (coins []chia.Coin) {
	contribution := f.localContribution()
	for _, amount := range slices.Backward(f.splitReserve(contribution.Coin.Amount - f.endpoint.config.stake() - contribution.Fee)) {
		coins = append(coins, chia.Coin{Parent: contribution.Coin.ID(), PuzzleHash: contribution.Coin.PuzzleHash, Amount: amount})
	}
	return coins
}

func (f *funder) signContribution(p *chainPlan, payment Payment) wire.FundingContribution {
	config := f.endpoint.config
	// The fee is not known yet, and one of the same length stands in for it.
	contribution := wire.FundingContribution{Coin: payment.Coin, Fee: config.FeeReserve / 2, Expiry: p.Height + config.Terms.ChannelTimeout, Payment: payment.Bundle}
	fee, err := f.priceContribution(f.endpoint.config.Side, contribution, p.schedule.InitialPrice)
	if err != nil {
		f.out.reportProblem(fmt.Errorf("pricing our funding contribution: %w", err))
		fee = p.schedule.InitialPrice(p.schedule.Costs().Funding + fees.SentPaymentCost)
	}
	if payment.Bundle == nil {
		fee = max(fee, config.MinFee) // otherwise the payment has paid it
	}
	contribution.Fee = min(fee, contribution.Fee)
	contribution.Signature = f.endpoint.signSpend(f.buildStakeSpend(f.endpoint.config.Side, contribution)).Signature
	return contribution
}

// priceContribution returns the Fee with which contribution pays for its own spends. The stake spend
// pays for itself in full, since the wallet's payment may confirm alone.
func (f *funder) priceContribution(side Side, contribution wire.FundingContribution, price func(cost uint64) chia.Mojos) (chia.Mojos, error) {
	if price(1) == 0 {
		return 0, nil
	}
	spends := []chia.CoinSpend{f.buildStakeSpend(side, contribution).CoinSpend()}
	if side == Initiator {
		spends = append(spends, f.buildLauncher(side, contribution).Launch().CoinSpend())
	}
	stakeCost, err := chia.Cost(spends...)
	if err != nil || contribution.Payment == nil {
		return price(stakeCost), err
	}
	paymentCost, paymentFee, err := chia.CostAndFee(maxPaymentRunCost, contribution.Payment.Spends...)
	return price(stakeCost) + price(paymentCost) - min(price(paymentCost), paymentFee), err
}

func (f *funder) checkContribution(contribution wire.FundingContribution) error {
	side := f.endpoint.config.Side.Other()
	stake := f.endpoint.config.Terms.Stakes[side]
	if contribution.Coin.PuzzleHash != (puzzles.Keyed{Set: f.endpoint.version.Puzzles, Key: f.endpoint.peer().SpendKey}).Hash() {
		return fmt.Errorf("peer stake coin puzzle hash %v does not match its spend key", contribution.Coin.PuzzleHash)
	}
	if contribution.Coin.Amount < stake || contribution.Coin.Amount-stake < contribution.Fee {
		return fmt.Errorf("peer stake coin amount %d is less than stake %d plus fee %d", contribution.Coin.Amount, stake, contribution.Fee)
	}
	if !f.endpoint.isSignedByPeer(f.buildStakeSpend(side, contribution), contribution.Signature) {
		return fmt.Errorf("invalid peer signature on the spend of stake coin %v", contribution.Coin.ID())
	}
	if contribution.Payment != nil {
		if _, err := chia.Aggregate(contribution.Payment.Signature, contribution.Signature); err != nil {
			return fmt.Errorf("invalid signature on the peer's wallet payment: %w", err)
		}
	}
	switch share, err := f.priceContribution(side, contribution, fees.NewSchedule(f.endpoint.config.Network, 0).MinPeerFee); {
	case err != nil:
		return fmt.Errorf("running the peer's wallet payment: %w", err)
	case contribution.Fee < share:
		return fmt.Errorf("peer funding contribution pays a fee of %d mojos, and its share is %d", contribution.Fee, share)
	}
	return nil
}

// requestFunding joins both contributions. A wallet payment that has confirmed alone is left out.
// The contributions are signed only once, so a higher fee comes from the reserve coins that the
// bundle creates.
func (f *funder) requestFunding(p *chainPlan) {
	parts := []chia.SpendBundle{f.endpoint.signSpend(f.buildLauncher(f.endpoint.config.Side, *f.localContribution()).Launch())}
	for side, contribution := range f.opening.Contributions {
		parts = append(parts, f.buildStakeSpend(Side(side), *contribution).WithSignature(contribution.Signature))
		if _, confirmed := p.Coins[contribution.Coin.ID()]; !confirmed && contribution.Payment != nil {
			parts = append(parts, *contribution.Payment)
		}
	}
	reserve := f.listReserveCoins()
	request := spendRequest{purpose: PurposeFunding, parts: parts, paidFee: f.localContribution().Fee}
	request.CoinID, request.NewCoins = f.localContribution().Coin.ID(), reserve
	request.MaxFee = min(f.endpoint.config.stake(), fees.Sum(reserve)/fees.RateHeadroom)
	p.requests = append(p.requests, request)
}

// checkFunding checks our stake coin, and then at the wallet's coin that it comes from.
func (f *funder) checkFunding(p *chainPlan) dispute.FundingState {
	contribution := f.localContribution()
	walletInput := dispute.FundingInput{CoinID: contribution.Coin.Parent}
	if contribution.Payment != nil {
		for _, spend := range contribution.Payment.Spends {
			if spend.Coin.ID() == walletInput.CoinID {
				walletInput.Solution = spend.Solution
			}
		}
	}
	stakeInput := dispute.FundingInput{CoinID: contribution.Coin.ID(), Solution: f.buildStakeSpend(f.endpoint.config.Side, *contribution).Solution.Bytes()}
	return dispute.CheckFunding(p.Chain, []dispute.FundingInput{stakeInput, walletInput}, contribution.Expiry)
}

package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
)

// chainStatus is the channel's on-chain status, derived from one chia.Snapshot. It is stored, and
// [Status] describes its fields.
type chainStatus struct {
	Stage dispute.Stage `cbor:"1,keyasint,omitempty"`
	Wait  Wait          `cbor:"2,keyasint"`

	Payout        chia.Mojos `cbor:"3,keyasint,omitempty"`
	Fees          chia.Mojos `cbor:"4,keyasint,omitempty"`
	FeeUnderpaid  bool       `cbor:"5,keyasint,omitempty"`
	Resolved      bool       `cbor:"6,keyasint,omitempty"`
	FundsReturned bool       `cbor:"7,keyasint,omitempty"`
	Finalized     bool       `cbor:"8,keyasint,omitempty"`
	UnrollID      *chia.Hash `cbor:"9,keyasint,omitempty"`
	PeerUnrolled  bool       `cbor:"10,keyasint,omitempty"`
	// FundingVoidHeight is the height since which the chain has shown that the funding cannot confirm.
	FundingVoidHeight uint32 `cbor:"11,keyasint,omitempty"`

	ReserveBalance   chia.Mojos `cbor:"12,keyasint,omitempty"`
	ReserveLow       bool       `cbor:"13,keyasint,omitempty"`
	Unclaimed        chia.Mojos `cbor:"14,keyasint,omitempty"`
	CoinMissing      bool       `cbor:"15,keyasint,omitempty"`
	SafeToLeave      bool       `cbor:"16,keyasint,omitempty"`
	PaymentMayArrive bool       `cbor:"17,keyasint,omitempty"`
	LatchBroken      bool       `cbor:"18,keyasint,omitempty"`
	NeedsConsent     bool       `cbor:"19,keyasint,omitempty"`
	PublishedBalance chia.Mojos `cbor:"20,keyasint,omitempty"`
}

// A chainPlan collects what follows from one snapshot.
type chainPlan struct {
	dispute.Chain
	schedule          fees.Schedule
	confirmationDepth uint32
	keyCoins          dispute.KeyCoins
	isPaused          bool

	requests      []spendRequest
	defenseCost   uint64
	idleGameCount int
	// minReserveCoinCount is 0 unless the reserve is to be split.
	minReserveCoinCount int
	status              chainStatus
	// lastEventHeight is the height of the last event that a result rests on.
	lastEventHeight uint32
	// fundingFailureUnproven says that the funding is taken to have failed only because no channel coin
	// is shown.
	fundingFailureUnproven bool
}

// A spendRequest is a signed bundle that should be on chain, before it is given a fee.
type spendRequest struct {
	fees.Request
	purpose Purpose
	parts   []chia.SpendBundle
	// paidFee is our part of the fee that parts pay by themselves.
	paidFee        chia.Mojos
	revealsNothing bool
}

// computeFinalityHeight returns the height at which the results so far are final.
func (p *chainPlan) computeFinalityHeight() uint32 { return p.lastEventHeight + FinalityDepth }

func (p *chainPlan) describeMarket() fees.Market {
	return fees.Market{Schedule: p.schedule, TxHeight: p.TxHeight, Mempool: p.Mempool}
}

// listSpendableCoins returns the unspent coins under our key that are not dust, largest first.
func (p *chainPlan) listSpendableCoins() []chia.Coin {
	coins := p.keyCoins.Unspent
	if i := slices.IndexFunc(coins, func(coin chia.Coin) bool { return p.schedule.IsDust(coin.Amount) }); i >= 0 {
		return coins[:i]
	}
	return coins
}

// Awaited is what a channel waits for.
type Awaited = dispute.Awaited

// The things that a channel waits for.
const (
	AwaitNothing      = dispute.AwaitNothing
	AwaitConfirmation = dispute.AwaitConfirmation
	AwaitUnroll       = dispute.AwaitUnroll
	AwaitPreempt      = dispute.AwaitPreempt
	AwaitConsent      = dispute.AwaitConsent
	AwaitOurMove      = dispute.AwaitOurMove
	AwaitTheirMove    = dispute.AwaitTheirMove
	AwaitDepth        = dispute.AwaitDepth

	AwaitPeer     Awaited = "peer"    // the opponent's next message
	AwaitWallet   Awaited = "wallet"  // the wallet's answer
	AwaitPayment  Awaited = "payment" // the wallet's payment, to confirm
	AwaitFinality Awaited = "burial"  // the results, to be deep enough for the reserve to return
	AwaitSweep    Awaited = "sweep"   // the reserve or an unused stake, to return
	AwaitExpiry   Awaited = "expiry"  // our payment, which the opponent could still push, to expire
)

// A Wait is what is awaited, and until which height if there is a limit.
type Wait = dispute.Wait

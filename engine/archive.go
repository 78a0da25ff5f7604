package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// maxArchivedProgramBytes bounds the puzzle and solution of the wallet spend that an Archive keeps.
const maxArchivedProgramBytes = 512

// An Archive is the compact form of a finished channel: enough to find money that is still under
// its keys, and to restore a Channel that recovers it.
type Archive struct {
	// Records are for Restore. The restored channel is not [Status.Finalized] until it has observed the chain.
	Records map[string][]byte `cbor:"1,keyasint"`
	// KeyPuzzleHash holds the stake before funding, the fee reserve, and any late payment.
	KeyPuzzleHash chia.Hash `cbor:"2,keyasint"`
	// ChannelCoin is the channel coin's id, or zero if we never signed our funding contribution.
	ChannelCoin chia.Hash `cbor:"3,keyasint,omitzero"`
	// PayoutPuzzleHashes tell the channel coin's payouts from its unroll coin.
	PayoutPuzzleHashes []chia.Hash `cbor:"4,keyasint,omitempty"`
	// PaymentMayArrive says that a wallet prompt could still be approved.
	PaymentMayArrive bool `cbor:"5,keyasint,omitempty"`
}

// Archive returns the channel's compact form. Call it once the channel is [Status.Finalized], or after
// [Channel.ForceClose].
func (c *Channel) Archive() Archive {
	status := c.Status()
	compact := storedState{setup: c.setup, opening: compactOpening(c.opening, c.setup.Config.Side), offChain: c.offChain, closing: c.closing}
	compact.closing.LastStatus.FundsReturned, compact.closing.LastStatus.Finalized = false, false
	compact.closing.SweepBid, compact.offChain.SignedBalances = fees.Bid{}, nil
	if status.Phase == ResolvedClean {
		// In every other phase, a game has reached the chain or is in a state that still could.
		compact.offChain.games = nil
	}
	archive := Archive{
		Records: compact.encodeRecords(nil), KeyPuzzleHash: c.endpoint.keys.keyedHash, ChannelCoin: status.ChannelCoin,
		PaymentMayArrive: status.PaymentMayArrive,
	}
	if c.funder.localContribution() != nil {
		archive.PayoutPuzzleHashes = []chia.Hash{c.setup.Config.PayoutPuzzleHash, c.endpoint.peer().Payout}
	}
	return archive
}

// compactOpening drops what only pushing the funding needs, and keeps what identifies its inputs.
func compactOpening(opening openingState, local Side) openingState {
	compact := opening
	if payment := compact.Payment; payment != nil {
		compact.Payment = &Payment{Coin: payment.Coin, Bundle: keepParentSpend(payment.Bundle, payment.Coin)}
	}
	for side, contribution := range compact.Contributions {
		if contribution == nil {
			continue
		}
		copied := *contribution
		copied.Signature, copied.Payment = chia.Signature{}, nil
		if Side(side) == local {
			copied.Payment = keepParentSpend(contribution.Payment, contribution.Coin)
		}
		compact.Contributions[side] = &copied
	}
	return compact
}

// keepParentSpend reduces a wallet's bundle to the unsigned spend that creates coin. Of a spend
// larger than maxArchivedProgramBytes it keeps only the spent coin.
func keepParentSpend(bundle *chia.SpendBundle, coin chia.Coin) *chia.SpendBundle {
	if bundle == nil {
		return nil
	}
	index := slices.IndexFunc(bundle.Spends, func(spend chia.CoinSpend) bool { return spend.Coin.ID() == coin.Parent })
	if index < 0 {
		return &chia.SpendBundle{}
	}
	spend := bundle.Spends[index]
	if len(spend.Puzzle)+len(spend.Solution) > maxArchivedProgramBytes {
		spend = chia.CoinSpend{Coin: spend.Coin}
	}
	return &chia.SpendBundle{Spends: []chia.CoinSpend{spend}}
}

package engine

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// closeState is the stored record of closing. Closing is irreversible: once isIrreversible reports
// true it always will, or the peer could replay a spend of ours after it had gone stale.
type closeState struct {
	CloseRequested bool `cbor:"1,keyasint,omitempty"`
	// CloseSignatures holds each side's signature on the closing spend.
	CloseSignatures [2]*chia.Signature `cbor:"2,keyasint"`
	// ForceCloseRequested says that we close unilaterally, by sweeping our stake or by unrolling.
	ForceCloseRequested bool `cbor:"3,keyasint,omitempty"`
	// ChannelCoinSpent says that the channel coin has been seen spent.
	ChannelCoinSpent bool `cbor:"4,keyasint,omitempty"`
	// PossibleDataLoss says that our records may be an old copy.
	PossibleDataLoss bool `cbor:"5,keyasint,omitempty"`
	// Cause is why the channel is being force-closed, if the player did not ask for it.
	Cause string `cbor:"6,keyasint,omitempty"`
	// Bids are the fees offered so far, by the id of the coin that each serves.
	Bids map[chia.Hash]fees.Bid `cbor:"7,keyasint,omitempty"`
	// LastStatus is what the chain showed last, to report until it is seen again.
	LastStatus chainStatus `cbor:"8,keyasint"`
	// ScanKeyCoins says that the channel's own coins are all resolved, so our key puzzle hash is
	// scanned for others.
	ScanKeyCoins bool `cbor:"9,keyasint,omitempty"`
	// SweepBid is the fee offered for the latest sweep.
	SweepBid fees.Bid `cbor:"10,keyasint,omitzero"`
	// TopUps are the requests for more fee reserve that have been paid, or may yet be.
	TopUps topUpList `cbor:"11,keyasint,omitempty"`
	// Recovery is nil unless the channel was restored from a backup.
	Recovery *recoveryState `cbor:"20,keyasint,omitempty"`
	// SearchedCoins are the ids of the game coins that a GameSearch has looked for.
	SearchedCoins []chia.Hash `cbor:"12,keyasint,omitempty"`
	// ConsentedCoinID is the unroll coin whose state the player has consented to.
	ConsentedCoinID chia.Hash `cbor:"13,keyasint,omitzero"`
}

func (s *closeState) isIrreversible() bool {
	return s.ForceCloseRequested || s.ChannelCoinSpent || s.CloseSignatures != [2]*chia.Signature{}
}

func (s *closeState) canSignState() bool { return !s.isIrreversible() && !s.PossibleDataLoss }

func (s *closeState) isCloseAgreed() bool {
	return s.CloseSignatures[Initiator] != nil && s.CloseSignatures[Receiver] != nil
}

package engine

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
)

// A PaymentRequest asks the wallet to pay the stake and the fee reserve to our own key.
type PaymentRequest struct {
	PuzzleHash chia.Hash  `cbor:"1,keyasint"`
	Amount     chia.Mojos `cbor:"2,keyasint"`
	Fee        chia.Mojos `cbor:"3,keyasint"`
	// Expiry is the height at which an unpushed payment must stop being valid.
	Expiry uint32 `cbor:"4,keyasint"`
}

func (r PaymentRequest) matchesCoin(coin chia.Coin) bool {
	return coin.PuzzleHash == r.PuzzleHash && coin.Amount == r.Amount
}

// A Payment is the wallet's answer.
type Payment struct {
	Coin chia.Coin `cbor:"1,keyasint"`
	// Bundle is the signed payment that makes Coin. It is nil if the wallet has sent the money itself.
	Bundle *chia.SpendBundle `cbor:"2,keyasint,omitempty"`
}

// PriceWalletPayment returns the fee that a wallet is asked to pay, which is at least minFee.
// walletSends says that the wallet pushes the payment itself.
func PriceWalletPayment(schedule fees.Schedule, walletSends bool, minFee chia.Mojos) chia.Mojos {
	if walletSends {
		return max(minFee, schedule.InitialPrice(fees.SentPaymentCost))
	}
	return max(minFee, schedule.InitialPrice(fees.SignedPaymentCost))
}

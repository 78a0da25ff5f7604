package accounts

import (
	"maps"
	"math"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
)

// A hold is the latest payment of one session. It keeps other sessions off that payment's inputs.
type hold struct {
	// network, request and payment are zero for a payment that was signed before a restart.
	network chia.Network
	request chain.PaymentRequest
	payment chain.Payment
	// inputIDs is empty for a payment that the wallet has sent.
	inputIDs []chia.Hash
	// isSpent says that the chain last showed none of the inputs as unspent. They stay excluded, since
	// the wallet may be behind the chain.
	isSpent bool
}

// isPaidIn reports whether coins shows the input of the session's payment as spent.
func (h *hold) isPaidIn(coins *wallet.Coins) bool {
	return len(h.inputIDs) > 0 && !coins.IsUnspent(h.inputIDs[0])
}

// funds records which money and which coins belong to which session, by session ID. It does no I/O.
type funds struct {
	reservations map[string]chia.Mojos
	holds        map[string]*hold
}

func newFunds() funds {
	return funds{reservations: map[string]chia.Mojos{}, holds: map[string]*hold{}}
}

func (f funds) isReserved(sessionID string) bool {
	_, ok := f.reservations[sessionID]
	return ok
}

// sumReservations saturates at the largest amount.
func (f funds) sumReservations() (sum chia.Mojos) {
	for _, amount := range f.reservations {
		sum += min(amount, math.MaxUint64-sum)
	}
	return sum
}

// addHold replaces the session's hold with h and the inputs of bundle, which may be nil. The inputs of
// an earlier payment stay held, since either payment may be the one that confirms.
func (f funds) addHold(sessionID string, h hold, bundle *chia.SpendBundle) {
	if bundle != nil {
		for _, spend := range bundle.Spends {
			h.inputIDs = append(h.inputIDs, spend.Coin.ID())
		}
	}
	if earlier := f.holds[sessionID]; earlier != nil && !earlier.isSpent {
		for _, id := range earlier.inputIDs {
			if !slices.Contains(h.inputIDs, id) {
				h.inputIDs = append(h.inputIDs, id)
			}
		}
	}
	f.holds[sessionID] = &h
}

// dropExpiredHolds frees the inputs of the unpushed payments that can no longer confirm on network. The
// hold of a sent payment, which cannot expire, stays while its session has a reservation.
func (f funds) dropExpiredHolds(network chia.Network, peak chain.Peak) {
	maps.DeleteFunc(f.holds, func(sessionID string, h *hold) bool {
		return h.network == network && h.request.Expiry <= peak.TxHeight && (h.payment.Bundle != nil || !f.isReserved(sessionID))
	})
}

// buildSelection keeps a payment of sessionID off the coins of other sessions, and makes it conflict
// with the session's own earlier payment.
func (f funds) buildSelection(sessionID string) (selection wallet.CoinSelection) {
	for id, h := range f.holds {
		if id != sessionID {
			selection.ExcludedIDs = append(selection.ExcludedIDs, h.inputIDs...)
		} else if len(h.inputIDs) > 0 {
			selection.RequiredID = h.inputIDs[0]
		}
	}
	if f.isReserved(sessionID) {
		selection.OtherPaymentCount = len(f.reservations) - 1
	}
	return selection
}

// hasUnconfirmedSentPayment reports whether the wallet has sent the payment of a session that is not yet funded.
func (f funds) hasUnconfirmedSentPayment() bool {
	for sessionID, h := range f.holds {
		if len(h.inputIDs) == 0 && f.isReserved(sessionID) {
			return true
		}
	}
	return false
}

// hasFreeCoin reports whether one of coinCount coins is not held. It is also false once the unpaid
// reservations outnumber the free coins. They may do so by one, which is how a wallet with a single
// coin learns that it should split its change. An unknown coinCount of zero is taken as one.
func (f funds) hasFreeCoin(coinCount int) bool {
	freeCount, unpaidCount := max(coinCount, 1), len(f.reservations)
	for sessionID, h := range f.holds {
		isReserved := f.isReserved(sessionID)
		if isReserved {
			unpaidCount--
		}
		if len(h.inputIDs) == 0 && isReserved {
			freeCount-- // the wallet has locked a coin for a payment that it sent
		} else if !h.isSpent {
			freeCount -= len(h.inputIDs)
		}
	}
	return freeCount > 0 && unpaidCount <= freeCount
}

// listHeldCoins returns the held inputs, and a function that takes the chain's records of them.
func (f funds) listHeldCoins() (ids []chia.Hash, markSpent func([]chia.CoinRecord)) {
	holds := slices.Collect(maps.Values(f.holds))
	for _, h := range holds {
		ids = append(ids, h.inputIDs...)
	}
	return ids, func(records []chia.CoinRecord) {
		isUnspent := make(map[chia.Hash]bool, len(records))
		for _, record := range records {
			isUnspent[record.ID()] = record.Spent == 0
		}
		for _, h := range holds {
			h.isSpent = !slices.ContainsFunc(h.inputIDs, func(id chia.Hash) bool { return isUnspent[id] })
		}
	}
}

// listTopUpInputs returns the coins that are held for top-ups, other than those of exceptSessionID.
func (f funds) listTopUpInputs(exceptSessionID string) (ids []chia.Hash) {
	for sessionID, h := range f.holds {
		if sessionID != exceptSessionID && !f.isReserved(sessionID) {
			ids = append(ids, h.inputIDs...)
		}
	}
	return ids
}

// listPendingPayments returns the signed payments that coins does not yet show, in the order of their sessions' IDs.
func (f funds) listPendingPayments(coins *wallet.Coins) (transfers []wallet.Transfer) {
	for _, sessionID := range slices.Sorted(maps.Keys(f.holds)) {
		if h := f.holds[sessionID]; h.payment.Bundle != nil && !h.isPaidIn(coins) {
			transfer := wallet.Transfer{ID: wallet.ComputeTransferID(h.payment.Coin, h.request.Fee), Kind: wallet.TopUpTransfer, Amount: h.request.Amount, Fee: h.request.Fee}
			if f.isReserved(sessionID) {
				transfer.Kind = wallet.BuyInTransfer
			}
			transfers = append(transfers, transfer)
		}
	}
	return transfers
}

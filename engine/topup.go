package engine

import (
	"slices"

	"hotpotato/engine/chia"
)

// topUpTimeout is the number of blocks after which an unpaid top-up is asked for again. In a fee
// spike it also gets the blocks that its bid needs to reach the present rate.
const topUpTimeout = 12

// A topUp is the stored record of one request for more fee reserve.
type topUp struct {
	Request PaymentRequest `cbor:"1,keyasint"`
	// CoinID is zero until the wallet or the chain has named the coin.
	CoinID chia.Hash `cbor:"2,keyasint,omitzero"`
	// Bundle is the signed payment, if the wallet has left it to us to push.
	Bundle *chia.SpendBundle `cbor:"3,keyasint,omitempty"`
	// Refused says that the wallet has certainly paid nothing.
	Refused bool `cbor:"4,keyasint,omitempty"`
}

func (t topUp) isUnidentified() bool { return t.CoinID == chia.Hash{} && !t.Refused }

// makeSpendRequest lets the new coin raise the fee of the payment that creates it.
func (t topUp) makeSpendRequest() spendRequest {
	coin := t.findCoin()
	request := spendRequest{purpose: PurposeTopUp, parts: []chia.SpendBundle{*t.Bundle}, paidFee: t.Request.Fee, revealsNothing: true}
	request.CoinID, request.NewCoins, request.MaxFee = coin.Parent, []chia.Coin{coin}, coin.Amount/2
	return request
}

// findCoin returns the coin that t.Bundle creates, or an empty one if none of its spends is the parent.
func (t topUp) findCoin() chia.Coin {
	for _, spend := range t.Bundle.Spends {
		if coin := (chia.Coin{Parent: spend.Coin.ID(), PuzzleHash: t.Request.PuzzleHash, Amount: t.Request.Amount}); coin.ID() == t.CoinID {
			return coin
		}
	}
	return chia.Coin{}
}

// A topUpList is a channel's requests for more fee reserve.
type topUpList []topUp

// handlePayment takes the wallet's answer to request, unless the top-ups could then exceed maxTotal.
func (l topUpList) handlePayment(request PaymentRequest, payment Payment, maxTotal chia.Mojos) {
	t := l.findUnanswered(request)
	if t == nil || payment.Bundle == nil {
		return
	}
	t.CoinID, t.Bundle = payment.Coin.ID(), payment.Bundle
	if !request.matchesCoin(payment.Coin) || l.sumPossiblePayments() > maxTotal {
		*t = topUp{Request: request, Refused: true} // the payment is never pushed
	}
}

// sumPossiblePayments returns the most that top-ups can have taken from the wallet. It needs no chain
// source, which could hide a payment: of those that spend the same coin, only one can confirm.
func (l topUpList) sumPossiblePayments() (total chia.Mojos) {
	amountsByInput := map[chia.Hash]chia.Mojos{}
	for _, t := range l {
		amount := t.Request.Amount + t.Request.Fee
		if t.Bundle != nil {
			inputID := t.findCoin().Parent
			amountsByInput[inputID] = max(amountsByInput[inputID], amount)
		} else if !t.Refused {
			total += amount
		}
	}
	for _, amount := range amountsByInput {
		total += amount
	}
	return total
}

// findUnanswered returns nil unless request awaits its answer.
func (l topUpList) findUnanswered(request PaymentRequest) *topUp {
	if i := slices.IndexFunc(l, func(t topUp) bool { return t.Request == request && t.isUnidentified() }); i >= 0 {
		return &l[i]
	}
	return nil
}

func (l topUpList) hasUnidentified() bool {
	return slices.ContainsFunc(l, topUp.isUnidentified)
}

func (l topUpList) listCoinIDs() (ids []chia.Hash) {
	for _, t := range l {
		if t.CoinID != (chia.Hash{}) {
			ids = append(ids, t.CoinID)
		}
	}
	return ids
}

// planPayments identifies the coins that a wallet has sent, and pushes the payments that it has signed.
func (l topUpList) planPayments(p *chainPlan) {
	for i := range l {
		t := &l[i]
		for _, coin := range p.keyCoins.Deposits {
			if t.isUnidentified() && t.Request.matchesCoin(coin) && !slices.Contains(l.listCoinIDs(), coin.ID()) {
				t.CoinID = coin.ID()
			}
		}
		if _, arrived := p.Coins[t.CoinID]; !arrived && t.Bundle != nil && p.TxHeight < t.Request.Expiry && !p.status.Resolved {
			p.requests = append(p.requests, t.makeSpendRequest())
		}
	}
}

// addRequest adds and returns a request for amount, or nil if one is outstanding. The top-ups never add
// up to more than maxTotal, whatever a node says of fees.
func (l *topUpList) addRequest(p *chainPlan, endpoint *endpoint, amount, maxTotal chia.Mojos) *PaymentRequest {
	// The coin must also pay for its own fee spend.
	limit, minAmount := maxTotal, p.schedule.InitialPrice(p.schedule.Costs().Move)
	var retryAmount chia.Mojos
	for _, t := range *l {
		_, arrived := p.Coins[t.CoinID]
		switch {
		case !arrived && p.TxHeight < t.Request.Expiry:
			return nil
		case arrived || t.isUnidentified():
			limit -= min(limit, t.Request.Amount+t.Request.Fee)
		case t.Bundle != nil:
			// It has expired, perhaps because half of it, the most that it may bid, was below the present rate.
			retryAmount = max(retryAmount, 2*min(t.Request.Amount, p.schedule.Price(p.schedule.Costs().Move)))
		}
	}
	fee := PriceWalletPayment(p.schedule, endpoint.config.WalletSends, 0)
	if limit < fee+minAmount {
		return nil
	}
	request := PaymentRequest{
		PuzzleHash: endpoint.keys.keyedHash, Amount: min(max(amount, minAmount, retryAmount), limit-fee), Fee: fee,
		Expiry: p.Height + topUpTimeout + p.schedule.CountCatchUpBlocks(),
	}
	*l = append(slices.DeleteFunc(*l, func(t topUp) bool { return t.Refused }), topUp{Request: request})
	return &request
}

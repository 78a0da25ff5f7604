package api

import "hotpotato/engine/chia"

// A RematchOffer is a new session with the opponent and the terms of a [Dashboard], at the same table.
// To the opponent's program it is an ordinary challenge.
type RematchOffer struct {
	Terms SessionTerms `json:"terms"`
	// FirstHand is the last hand's terms, if the buy-ins cover them. The rematch starts with that hand.
	FirstHand *HandTerms `json:"first,omitempty"`
	// Cost is what leaves the wallet: buy-in, fee reserve and fee.
	Cost chia.Mojos `json:"cost,string"`
	// IsRebuy says that our own balance no longer covers the last hand's stake.
	IsRebuy bool `json:"rebuy,omitempty"`
	// IsIncoming says that the opponent has asked for it, and IsRequested that we have.
	IsIncoming  bool `json:"incoming,omitempty"`
	IsRequested bool `json:"requested,omitempty"`
	// StatusText says what our request is waiting for.
	StatusText string `json:"sentence,omitempty"`
}

// Rematch requests or accepts the Dashboard.Rematch of Session, and is our consent to it. BuyIn must be
// that offer's Terms.MyBuyIn. A session that is still open is cashed out first.
type Rematch struct {
	Session string     `json:"session"`
	BuyIn   chia.Mojos `json:"buy_in,string"`
}

// CancelRematch withdraws our request for a rematch of Session, and declines the opponent's.
type CancelRematch struct {
	Session string `json:"session"`
}

func (Rematch) action()       {}
func (CancelRematch) action() {}

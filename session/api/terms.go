package api

import (
	"hotpotato/engine"
	"hotpotato/engine/referee"
)

// NewHandTerms returns terms without their choice of who goes first.
func NewHandTerms(terms referee.Terms) HandTerms {
	return HandTerms{Game: terms.Game, Stake: terms.Stake, Unit: terms.Unit, Timeout: terms.Timeout}
}

// ToReferee returns t with the proposer going second.
func (t HandTerms) ToReferee() referee.Terms {
	return referee.Terms{Game: t.Game, Stake: t.Stake, Unit: t.Unit, Timeout: t.Timeout}
}

// ToEngine returns t, as seen by the player on side, in the form that both players sign.
func (t SessionTerms) ToEngine(side engine.Side) engine.Terms {
	terms := engine.Terms{ChannelTimeout: t.ChannelTimeout, UnrollTimeout: t.UnrollTimeout}
	terms.Stakes[side], terms.Stakes[side.Other()] = t.MyBuyIn, t.TheirBuyIn
	return terms
}

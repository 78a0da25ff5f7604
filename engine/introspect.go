package engine

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// An Introspection is what any player knows of their own channel, keys included. It lets a test's
// cheater forge what the engine would refuse to, with no branch in the honest code.
type Introspection struct {
	Config Config
	Keys   Keys
	Puzzle puzzles.Channel
	Coin   chia.Coin
	// State is the latest that either side has signed, and [Introspection.PeerSignedState] the latest that the peer has.
	State           puzzles.State
	PeerSignedState puzzles.SignedState
	// Positions are each live game's by id, from its opening to its last move off chain.
	Positions map[uint64][]referee.Position
	// PeerPayment is the wallet payment in the peer's funding contribution, if there is one yet.
	PeerPayment *chia.SpendBundle
	// Chain is the last snapshot, or nil if there has been none.
	Chain *chia.Snapshot
}

// Introspect reports false until the funding is signed.
func (c *Channel) Introspect() (Introspection, bool) {
	coin, ok := c.funder.channelCoin()
	if !ok {
		return Introspection{}, false
	}
	d := Introspection{
		Config: c.setup.Config, Keys: c.endpoint.keys, Puzzle: c.endpoint.params.puzzle, Coin: coin,
		State: c.offChain.buildState(c.endpoint.params), PeerSignedState: *c.offChain.PeerSignedState, Positions: map[uint64][]referee.Position{}, Chain: c.planner.snapshot,
	}
	if contribution := c.funder.peerContribution(); contribution != nil {
		d.PeerPayment = contribution.Payment
	}
	for g := range c.offChain.unsettledGames {
		d.Positions[g.ID], _ = g.initialPosition.Replay(g.Hand.Moves) // every one of these moves has been played before
	}
	return d, true
}

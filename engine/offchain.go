package engine

import (
	"fmt"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/engine/statekey"
	"hotpotato/engine/wire"
)

// offChainState is the stored record of play off chain. Its size does not depend on the hands played.
type offChainState struct {
	// Sequence numbers the latest state that either side has signed.
	Sequence uint64 `cbor:"1,keyasint"`
	// PeerSignedState is the latest state that the peer has signed. An unroll or a preempt publishes it.
	PeerSignedState *puzzles.SignedState `cbor:"2,keyasint,omitempty"`
	Balances        [2]chia.Mojos        `cbor:"3,keyasint"`
	Proposals       []Proposal           `cbor:"4,keyasint,omitempty"`
	// MinProposalIDs is the lowest id that each side may still propose.
	MinProposalIDs [2]uint64 `cbor:"5,keyasint"`

	HasPotato           bool `cbor:"6,keyasint,omitempty"`
	PotatoRequested     bool `cbor:"7,keyasint,omitempty"`
	PeerRequestedPotato bool `cbor:"8,keyasint,omitempty"`
	// Queue holds our proposals and answers until we have the potato.
	Queue []wire.Action `cbor:"9,keyasint,omitempty"`
	// NextLocalProposalID is the id that our next proposal will have.
	NextLocalProposalID uint64 `cbor:"10,keyasint"`

	// SignedBalances says what the states that we have signed pay us. It is empty in protocol.V1.
	SignedBalances balanceHistory `cbor:"11,keyasint,omitempty"`

	games []gameRecord // each has a record of its own
}

func newOffChainState(config Config) offChainState {
	return offChainState{
		Balances:            config.Terms.Stakes,
		MinProposalIDs:      [2]uint64{uint64(Initiator), uint64(Receiver)},
		NextLocalProposalID: uint64(config.Side),
		HasPotato:           config.Side == Initiator,
	}
}

// clone returns a copy that is not affected by applying actions to the original. The copy's games
// overwrite gameBuffer, if they fit.
func (s offChainState) clone(gameBuffer []gameRecord) offChainState {
	s.Proposals, s.Queue, s.games = slices.Clone(s.Proposals), slices.Clone(s.Queue), append(gameBuffer[:0], s.games...)
	return s
}

// unsettledGames lists the games that the latest state has a coin for.
func (s *offChainState) unsettledGames(yield func(*gameRecord) bool) {
	for i := range s.games {
		if g := &s.games[i]; !g.Settled && !yield(g) {
			return
		}
	}
}

func (s *offChainState) countUnsettledGames() (count int) {
	for range s.unsettledGames {
		count++
	}
	return count
}

func (s *offChainState) findGame(id uint64) *gameRecord {
	for g := range s.unsettledGames {
		if g.ID == id {
			return g
		}
	}
	return nil
}

func (s *offChainState) findProposal(id uint64) (Proposal, bool) {
	i := slices.IndexFunc(s.Proposals, func(p Proposal) bool { return p.ID == id })
	if i < 0 {
		return Proposal{}, false
	}
	return s.Proposals[i], true
}

// listProposals lists those that have not ended.
func (s *offChainState) listProposals() []Proposal {
	proposals := slices.Clone(s.Proposals)
	for _, action := range s.Queue {
		if action.Type == wire.Propose {
			proposals = append(proposals, toLocalProposal(action))
		}
	}
	return proposals
}

func toLocalProposal(propose wire.Action) Proposal {
	return Proposal{ID: propose.ID, Terms: *propose.Terms, Ours: true}
}

func (s *offChainState) findQueuedAction(id uint64) int {
	return slices.IndexFunc(s.Queue, func(action wire.Action) bool { return action.ID == id })
}

func (s *offChainState) isQueued(actionType wire.ActionType, id uint64) bool {
	return slices.ContainsFunc(s.Queue, func(action wire.Action) bool { return action.Type == actionType && action.ID == id })
}

func (s *offChainState) isWithdrawn(proposal Proposal) bool {
	return proposal.Ours && s.isQueued(wire.Cancel, proposal.ID)
}

// buildState returns the current state as it would be paid out on chain.
func (s *offChainState) buildState(params *channelParams) puzzles.State {
	outputs := make([]puzzles.Output, 0, 2+len(s.games))
	for side, balance := range s.Balances {
		if balance > 0 {
			outputs = append(outputs, puzzles.Output{PuzzleHash: params.puzzle.Players[side].Payout, Amount: balance})
		}
	}
	for g := range s.unsettledGames {
		outputs = append(outputs, g.position.Coin.Output())
	}
	return puzzles.State{Sequence: s.Sequence, Outputs: outputs}
}

// signState signs the current state, which the peer can publish from then on.
func (s *offChainState) signState(e *endpoint) statekey.Signature {
	if !e.isV1() {
		s.SignedBalances = s.SignedBalances.add(s.Sequence, s.Balances[e.config.Side])
	}
	return e.keys.State.Sign(s.buildState(e.params).Digest(e.params.puzzle.ID))
}

// verifyAndStoreSignature stores the peer's signature on the current state, if it is valid.
func (s *offChainState) verifyAndStoreSignature(params *channelParams, signature statekey.Signature) error {
	state := s.buildState(params)
	if !params.peerState.Verify(state.Digest(params.puzzle.ID), signature) {
		return fmt.Errorf("invalid peer signature on state %d", state.Sequence)
	}
	s.PeerSignedState = &puzzles.SignedState{State: state, Signature: signature}
	return nil
}

// deductStakes returns the balances once both sides have paid into these games, if both can.
func (s *offChainState) deductStakes(games []gameRecord, local Side) ([2]chia.Mojos, bool) {
	balances := s.Balances
	for i := range games {
		for seat, stake := range games[i].stakes {
			side := games[i].sideOfSeat(referee.Seat(seat), local)
			if stake > balances[side] {
				return balances, false
			}
			balances[side] -= stake
		}
	}
	return balances, true
}

// computeMaxPayout returns the most that the channel can still pay side.
func (s *offChainState) computeMaxPayout(side Side) chia.Mojos {
	total := s.Balances[side]
	for g := range s.unsettledGames {
		total += g.pot()
	}
	return total
}

// decideMove is decideOffChain, except that a game waits while the player has yet to open another
// of its group. Their moves then share batches to the end.
func (s *offChainState) decideMove(g *gameRecord) (referee.Decision, bool) {
	decision, ok := g.decideOffChain()
	if !ok || decision.Settle || len(g.Hand.Moves) == 0 {
		return decision, ok
	}
	for other := range s.unsettledGames {
		if other.Group == g.Group && len(other.Hand.Moves) == 0 && other.Hand.IsOurTurn() {
			if _, opened := other.decideOffChain(); !opened {
				return referee.Decision{}, false
			}
		}
	}
	return decision, true
}

func (s *offChainState) hasMoveReady() bool {
	for g := range s.unsettledGames {
		if _, ok := s.decideMove(g); ok && !s.awaitsPeerFirstMove(g) {
			return true
		}
	}
	return false
}

// awaitsPeerFirstMove reports whether g awaits its first move, and so does a game of its group that is
// the peer's to open. Ours can then wait for the potato that their move will bring.
func (s *offChainState) awaitsPeerFirstMove(g *gameRecord) bool {
	for other := range s.unsettledGames {
		if len(g.Hand.Moves)+len(other.Hand.Moves) == 0 && other.Group == g.Group && !other.Hand.IsOurTurn() {
			return true
		}
	}
	return false
}

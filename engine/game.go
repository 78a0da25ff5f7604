package engine

import (
	"cmp"
	"maps"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/dispute"
	"hotpotato/engine/referee"
)

// gameRecord is the stored record of one accepted game.
type gameRecord struct {
	ID    uint64 `cbor:"1,keyasint"`
	Group uint64 `cbor:"2,keyasint"`
	// Hand has the moves made off chain.
	Hand referee.GameState `cbor:"3,keyasint"`
	// RevealMoveCount is the number of moves at our last chance of an early reveal.
	RevealMoveCount int `cbor:"4,keyasint,omitempty"`
	// Settled says that we settled it off chain. Until the peer signs a state without it, it can
	// still come back as a coin.
	Settled bool            `cbor:"5,keyasint,omitempty"`
	Result  *referee.Result `cbor:"6,keyasint,omitempty"`
	OnChain *onChainState   `cbor:"7,keyasint,omitempty"`

	rules           referee.Rules
	stakes          [2]chia.Mojos // by seat
	initialPosition referee.Position
	position        referee.Position // after the moves made off chain

	raisesDisabled bool
	// storedDecisionCount is countDecisions as of the last time that the records were stored.
	storedDecisionCount int
}

// onChainState is what a game gains once the channel is unrolled.
type onChainState struct {
	// Moves are the ones to show: those on chain, and any that are known to follow.
	Moves []referee.Move `cbor:"1,keyasint,omitempty"`
	// Answers are our decisions, by the puzzle hash of the coin that they answer. They outlast a
	// reorg, so that one position is never answered in two ways.
	Answers  map[chia.Hash]dispute.Answer `cbor:"2,keyasint,omitempty"`
	Deadline uint32                       `cbor:"3,keyasint,omitempty"`
	// Live is false once the coin is paid out. A reorg can revive a game that has its Result.
	Live    bool                   `cbor:"4,keyasint,omitempty"`
	Coin    chia.Hash              `cbor:"5,keyasint,omitzero"`
	Pending *dispute.PendingChoice `cbor:"6,keyasint,omitempty"`
}

func (g *gameRecord) setChoice(choice []byte) {
	if on := g.OnChain; on != nil {
		on.Pending = cmp.Or(on.Pending, &dispute.PendingChoice{Previous: g.Hand.Choice})
		on.Pending.SeenMoves = on.Moves
	}
	g.Hand.Choice = choice
}

func (g *gameRecord) isLive() bool {
	return !g.Settled && (g.OnChain == nil || g.OnChain.Live)
}

// countDecisions counts the moves made off chain and our answers on chain. Neither is ever removed.
func (g *gameRecord) countDecisions() int {
	if g.OnChain == nil {
		return len(g.Hand.Moves)
	}
	return len(g.Hand.Moves) + len(g.OnChain.Answers)
}

func (g *gameRecord) localStake() chia.Mojos { return g.stakes[g.Hand.Seat] }

func (g *gameRecord) pot() chia.Mojos { return g.initialPosition.Coin.Amount }

// computeSettlement is the result if whoever is to move off chain takes their share.
func (g *gameRecord) computeSettlement() referee.Result {
	return referee.Result{Ending: referee.Accepted, Paid: g.localStake(), Share: g.position.ShareOf(g.Hand.IsOurTurn())}
}

func (g *gameRecord) currentState() referee.GameState {
	hand := g.Hand
	hand.RaisesDisabled = g.raisesDisabled
	if g.OnChain != nil {
		if len(g.OnChain.Moves) != len(hand.Moves) {
			hand.Reveal = nil
		}
		hand.Moves = g.OnChain.Moves
	}
	return hand
}

func (g *gameRecord) export() Game {
	view := Game{ID: g.ID, Group: g.Group, Hand: g.currentState()}
	if g.OnChain != nil {
		view.Coin = g.OnChain.Coin
	}
	if !g.isLive() {
		view.Result = g.Result
	} else if g.OnChain != nil {
		view.Deadline = g.OnChain.Deadline
	}
	return view
}

func (g *gameRecord) decideOffChain() (referee.Decision, bool) {
	if !g.Hand.IsOurTurn() {
		return referee.Decision{}, false
	}
	return g.position.Decide(g.rules, g.Hand)
}

func (g *gameRecord) toDisputeGame() dispute.Game {
	described := dispute.Game{Rules: g.rules, Opening: g.initialPosition, Hand: g.Hand, Settled: g.Settled}
	if g.OnChain != nil {
		described.Answers, described.PendingChoice = g.OnChain.Answers, g.OnChain.Pending
	}
	return described
}

// sideOfSeat returns the side that has seat in g, given that ours is local.
func (g *gameRecord) sideOfSeat(seat referee.Seat, local Side) Side {
	if seat == g.Hand.Seat {
		return local
	}
	return local.Other()
}

// applyChainStatus stores what the chain shows of g, and emits any change.
func (g *gameRecord) applyChainStatus(out *outputBuffer, status dispute.GameStatus) {
	if g.Settled {
		g.reviseSettlement(out, status.Found || status.InLaterState)
	}
	if !status.Found {
		g.cancel(out)
		return
	}
	if g.OnChain == nil {
		g.OnChain = &onChainState{Moves: g.Hand.Moves, Live: true}
	}
	on := g.OnChain
	g.Hand.Choice, on.Pending, on.Coin = status.Choice, status.PendingChoice, status.CoinID
	if on.Answers == nil {
		on.Answers = status.NewAnswers
	}
	maps.Copy(on.Answers, status.NewAnswers)
	if status.Ending != "" {
		g.endOnChain(out, status.Moves, status.Ending, status.Share)
		return
	}
	changed := !on.Live || on.Deadline != status.Deadline || !slices.EqualFunc(on.Moves, status.Moves, referee.Move.Equal)
	on.Moves, on.Deadline, on.Live = status.Moves, status.Deadline, true
	if changed && !g.Settled {
		out.emitEvent(GameChanged{g.export()})
	}
}

// cancel ends a game that the chain has no coin for. Its stakes were never taken.
func (g *gameRecord) cancel(out *outputBuffer) {
	if g.OnChain == nil {
		g.OnChain = &onChainState{Live: true}
	}
	g.endOnChain(out, g.Hand.Moves, referee.Cancelled, g.localStake())
}

// reviseSettlement says whether the chain bears out a game that we settled, if that has changed.
func (g *gameRecord) reviseSettlement(out *outputBuffer, stands bool) {
	result := referee.Result{Ending: referee.Cancelled, Paid: g.localStake(), Share: g.localStake()}
	if stands {
		result = g.computeSettlement()
	}
	if result != *g.Result {
		g.Result = &result
		out.emitEvent(GameEnded{Game: g.export(), Revised: true})
	}
}

func (g *gameRecord) endOnChain(out *outputBuffer, moves []referee.Move, ending referee.Ending, share chia.Mojos) {
	if g.Settled {
		return // its result was reported then
	}
	was, wasLive := g.Result, g.OnChain.Live
	g.Result = &referee.Result{Ending: ending, Paid: g.localStake(), Share: share}
	g.OnChain.Moves, g.OnChain.Live = moves, false
	switch {
	case was == nil || *was != *g.Result:
		out.emitEvent(GameEnded{Game: g.export(), Revised: was != nil})
	case wasLive:
		out.emitEvent(GameChanged{g.export()})
	}
}

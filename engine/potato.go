package engine

import (
	"fmt"
	"slices"

	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// An updater takes the channel from one signed state to the next.
type updater struct {
	endpoint  *endpoint
	offChain  *offChainState
	proposals *proposalBook
	out       *outputBuffer

	batch []wire.Action // applied to offChain, and not yet signed
	// gameBuffer is reused for the copy of the games that a refused batch is rolled back to.
	gameBuffer []gameRecord
	// seeksCoverage says that the potato is to be passed until a tower can cover us.
	seeksCoverage bool
}

// receiveBatch keeps all of the peer's batch, or none of it.
func (u *updater) receiveBatch(batch wire.Batch) error {
	if u.offChain.HasPotato {
		return fmt.Errorf("peer sent a batch without the potato at state %d", u.offChain.Sequence)
	}
	before, events := u.offChain.clone(u.gameBuffer), len(u.out.events)
	if err := u.applyBatch(batch); err != nil {
		*u.offChain, u.out.events, u.gameBuffer = before, u.out.events[:events], nil
		return err
	}
	u.gameBuffer = before.games
	// The peer has now signed a state without the games that we settled, so they can be forgotten.
	u.offChain.games = slices.DeleteFunc(u.offChain.games, func(g gameRecord) bool { return g.Settled })
	u.offChain.HasPotato, u.offChain.PotatoRequested = true, false
	return nil
}

func (u *updater) applyBatch(batch wire.Batch) error {
	for _, action := range batch.Actions {
		if err := u.applyAction(u.endpoint.config.Side.Other(), action); err != nil {
			return err
		}
	}
	u.offChain.Sequence++
	return u.offChain.verifyAndStoreSignature(u.endpoint.params, batch.Signature)
}

// applyAction changes offChain in the same way whichever side acts, so that both reach one state.
func (u *updater) applyAction(by Side, action wire.Action) error {
	switch {
	case action.Type == wire.Propose && action.Terms != nil:
		return u.proposals.applyPropose(by, action.ID, *action.Terms)
	case action.Type == wire.Accept:
		return u.proposals.applyAccept(by, action.ID)
	case action.Type == wire.Cancel && action.Reason <= wire.ChannelClosing:
		u.proposals.applyCancel(by, action)
		return nil
	case action.Type == wire.Move && action.Move != nil:
		return u.applyMove(by, action.ID, *action.Move)
	case action.Type == wire.Settle:
		return u.applySettle(by, action.ID)
	}
	return fmt.Errorf("an action of kind %d is unknown or incomplete", action.Type)
}

// applyLocalAction applies an action of ours and adds it to the batch.
func (u *updater) applyLocalAction(action wire.Action) bool {
	if err := u.applyAction(u.endpoint.config.Side, action); err != nil {
		u.out.reportProblem(fmt.Errorf("invalid local action of kind %d on id %d: %w", action.Type, action.ID, err))
		return false
	}
	u.batch = append(u.batch, action)
	return true
}

// applyPendingActions applies our ready moves and queued actions, if we hold the potato.
func (u *updater) applyPendingActions() {
	if !u.offChain.HasPotato {
		return
	}
	u.applyReadyMoves() // settling first frees money for the proposals that follow
	if len(u.offChain.Queue) > 0 {
		u.proposals.drainQueue(u.applyLocalAction)
		u.applyReadyMoves()
	}
}

func (u *updater) applyReadyMoves() {
	for g := range u.offChain.unsettledGames {
		decision, ok := u.offChain.decideMove(g)
		if !ok {
			continue
		}
		action := wire.Action{Type: wire.Settle, ID: g.ID}
		if !decision.Settle {
			action.Type, action.Move = wire.Move, decision.Move
		}
		choice := g.Hand.Choice
		g.Hand.Choice = decision.Choice
		if !u.applyLocalAction(action) {
			g.Hand.Choice = choice
		}
	}
}

// passPotato sends the batch if there is one or the peer is waiting, then asks for the potato
// back if we have more to do.
func (u *updater) passPotato(isReadyToClose bool) {
	offChain := u.offChain
	u.seeksCoverage = u.seeksCoverage && offChain.needsPassForCoverage(u.endpoint.config.Side)
	if offChain.HasPotato && (len(u.batch) > 0 || offChain.PeerRequestedPotato || u.seeksCoverage) {
		offChain.Sequence++
		signature := offChain.signState(u.endpoint)
		u.out.sendMessage(wire.Message{Batch: &wire.Batch{Actions: u.batch, Signature: signature}})
		offChain.HasPotato, offChain.PeerRequestedPotato = false, false
	}
	if !offChain.HasPotato && !offChain.PotatoRequested && (len(offChain.Queue) > 0 || isReadyToClose || u.seeksCoverage || u.offChain.hasMoveReady()) {
		offChain.PotatoRequested = true
		u.out.sendMessage(wire.Message{PotatoRequest: true})
	}
}

// findGameOnTurn finds the game in which it is this side's turn.
func (u *updater) findGameOnTurn(side Side, id uint64) (*gameRecord, error) {
	g := u.offChain.findGame(id)
	if g == nil {
		return nil, fmt.Errorf("game %d is not live", id)
	}
	if g.sideOfSeat(g.Hand.Turn(), u.endpoint.config.Side) != side {
		return nil, fmt.Errorf("an action in game %d is out of turn", id)
	}
	return g, nil
}

func (u *updater) applyMove(by Side, id uint64, move referee.Move) error {
	g, err := u.findGameOnTurn(by, id)
	if err != nil {
		return err
	}
	position, hand, err := g.position.ApplyToState(g.rules, g.Hand, move)
	if err != nil {
		return fmt.Errorf("move %d of game %d: %w", len(g.Hand.Moves)+1, id, err)
	}
	g.position, g.Hand = position, hand
	u.out.emitEvent(GameChanged{g.export()})
	return nil
}

// applySettle ends the game at once for both sides: even if the state before it reaches the chain,
// only the side that settled can do anything there but take the same split.
func (u *updater) applySettle(by Side, id uint64) error {
	g, err := u.findGameOnTurn(by, id)
	if err != nil {
		return err
	}
	g.Settled, g.Result = true, new(g.computeSettlement())
	u.offChain.Balances[u.endpoint.config.Side] += g.Result.Share
	u.offChain.Balances[u.endpoint.config.Side.Other()] += g.pot() - g.Result.Share
	u.out.emitEvent(GameEnded{Game: g.export()})
	return nil
}

// sendEarlyReveals offers each game one early reveal after each of the opponent's moves. Such a move
// came with their signature on a state that contains it.
func (u *updater) sendEarlyReveals() {
	for g := range u.offChain.unsettledGames {
		if !g.Hand.IsOurTurn() || g.RevealMoveCount == len(g.Hand.Moves) {
			continue
		}
		g.RevealMoveCount = len(g.Hand.Moves)
		if data := g.rules.EarlyReveal(g.Hand); data != nil {
			u.out.sendMessage(wire.Message{Reveal: &wire.Reveal{Game: g.ID, Data: data}})
		}
	}
}

func (u *updater) receiveReveal(reveal wire.Reveal) {
	g := u.offChain.findGame(reveal.Game)
	if g != nil && !g.Hand.IsOurTurn() && g.Hand.Reveal == nil && g.rules.VerifyReveal(g.Hand, reveal.Data) {
		g.Hand.Reveal = reveal.Data
		u.out.emitEvent(GameChanged{g.export()})
	}
}

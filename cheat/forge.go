package cheat

import (
	"errors"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// badSignature corrupts the signature on one batch.
func badSignature() tamperFunc {
	return func(r *Role, _ engine.Introspection, _ *engine.Channel, output *engine.Output) (spoilt bool) {
		rewriteMessages(output, func(message *wire.Message) bool {
			if message.Batch != nil && r.shouldCheat() {
				message.Batch.Signature[0] ^= 1
				spoilt = true
			}
			return true
		})
		return spoilt
	}
}

// A forgery lists moves to try in place of an honest one, of which the first that the referee
// allows and the validator convicts is sent.
type forgery func(hand referee.GameState, honest referee.Move) []referee.Move

// corruptMoveData alters the move's bytes.
func corruptMoveData(_ referee.GameState, honest referee.Move) []referee.Move {
	flipped := slices.Clone(honest.Data)
	for i := range flipped {
		flipped[i] ^= 0x55
	}
	return []referee.Move{{Data: flipped, Share: honest.Share}, {Share: honest.Share}}
}

// misdeclareShare declares another share: nothing for the opponent, if they were due something.
func misdeclareShare(_ referee.GameState, honest referee.Move) []referee.Move {
	return []referee.Move{{Data: honest.Data}, {Data: honest.Data, Share: honest.Share + 1}}
}

// A forgedMove move is sent off chain under a good signature, and when it is refused, tried on chain.
type forgedMove struct {
	from  puzzles.Referee
	claim puzzles.Claim
}

func forgeMove(forge forgery) func() tamperFunc {
	return func() tamperFunc {
		var made *forgedMove
		return func(r *Role, d engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
			rewriteMessages(output, func(message *wire.Message) bool {
				if made == nil && message.Batch != nil && r.shouldCheat() {
					made = forgeBatch(d, channel.Games(), message.Batch, forge)
				}
				return true
			})
			if made != nil {
				made.replaceOnChain(r, d, output)
			}
			return made != nil
		}
	}
}

func forgeBatch(d engine.Introspection, live []engine.Game, batch *wire.Batch, forge forgery) *forgedMove {
	for i, action := range batch.Actions {
		// From the third move on, the game is in every state that the opponent could publish.
		positions := d.Positions[action.ID]
		if action.Type != wire.Move || len(positions) <= 3 {
			continue
		}
		before, after := positions[len(positions)-2], positions[len(positions)-1]
		game := live[slices.IndexFunc(live, func(game engine.Game) bool { return game.ID == action.ID })]
		for _, move := range forge(game.Hand, *action.Move) {
			if !isSlashable(before, move) {
				continue
			}
			made := &forgedMove{from: before.Coin, claim: after.Coin.Last}
			made.claim.Move, made.claim.Share = move.Data, move.Share
			batch.Actions[i].Move = &move
			d.State.Outputs[slices.Index(d.State.Outputs, after.Coin.Output())] = before.Coin.Next(made.claim).Output()
			batch.Signature = d.Keys.State.Sign(d.State.Digest(d.Puzzle.ID))
			return made
		}
	}
	return nil
}

func isSlashable(position referee.Position, move referee.Move) bool {
	_, err := position.ApplyMove(move)
	_, foul := errors.AsType[*referee.IllegalMoveError](err)
	return foul
}

func (f *forgedMove) replaceOnChain(r *Role, d engine.Introspection, output *engine.Output) {
	if coin, found := findUnspent(d, f.from.Output().PuzzleHash); found {
		r.replacePush(d, output, engine.PurposeMove, f.from.Move(coin, f.claim))
	}
}

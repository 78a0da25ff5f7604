package cheat

import (
	"maps"
	"slices"
	"strconv"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
)

// maxDrainMoves is the length of hand up to which drain-reserve raises by one unit. It is more than a
// default reserve pays for.
const maxDrainMoves = 400

// drainReserve takes a hand on chain as soon as it is dealt, so that each of the opponent's moves
// costs a fee. With newMinRaiser it makes the hand as long as it can.
func drainReserve() tamperFunc {
	return func(r *Role, _ engine.Introspection, channel *engine.Channel, _ *engine.Output) bool {
		// After two moves, the game is in every state that either player could publish.
		isDealt := slices.ContainsFunc(channel.Games(), func(game engine.Game) bool { return len(game.Hand.Moves) >= 2 })
		if !r.shouldCheat() || !isDealt {
			return false
		}
		channel.ForceClose()
		return true
	}
}

// minRaiser answers every bet with the smallest raise, and in the end goes all in.
type minRaiser struct {
	referee.Rules
	role *Role
}

func newMinRaiser(role *Role, honest referee.Rules) referee.Rules { return minRaiser{honest, role} }

func (m minRaiser) ApplyAction(hand referee.GameState, action referee.Action) ([]byte, error) {
	if m.role.Cheated() && hand.IsOurTurn() && hand.Terms.Unit != 0 {
		hand.RaisesDisabled = false
		amount := hand.Terms.Unit
		if len(hand.Moves) >= maxDrainMoves {
			amount = hand.Moves[len(hand.Moves)-1].Share / hand.Terms.Unit * hand.Terms.Unit
		}
		for ; amount > 0; amount -= hand.Terms.Unit { // the share exceeds the room for a raise by the bet to call
			if choice, err := m.Rules.ApplyAction(hand, referee.Action{Name: "raise", Value: strconv.FormatUint(uint64(amount), 10)}); err == nil {
				return choice, nil
			}
		}
	}
	return m.Rules.ApplyAction(hand, action)
}

// pinCoins goes silent in the middle of a hand. It then holds the channel coin, and each game coin on its
// turn, in the mempool with a spend that pays no fee. That is joined to a coin of its own, so that
// the opponent cannot replace it.
func pinCoins() tamperFunc {
	goSilent := vanish()
	return func(r *Role, d engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
		if !goSilent(r, d, channel, output) {
			return false
		}
		var spends []puzzles.Spend
		if d.Chain.Coins[d.Coin.ID()].Spent == 0 {
			spends = append(spends, d.Puzzle.Unroll(d.Coin, int(d.Config.Side), d.PeerSignedState))
		}
		for _, id := range slices.Sorted(maps.Keys(d.Positions)) {
			puzzle, coin, found := findGameCoin(d, d.Positions[id])
			// The cheater's own winnings are claimed by its engine.
			if found && puzzle.Mover.SpendKey == d.Keys.Spend.Public() && (puzzle.Last.Share == 0 || len(puzzle.Last.After) > 0) {
				spends = append(spends, puzzle.Accept(coin))
			}
		}
		for _, spend := range spends {
			withholdCoin(output, spend.Coin)
			if spare := listSpareCoins(d, output); len(spare) > 0 {
				own := puzzles.Keyed{Set: d.Puzzle.Set, Key: d.Keys.Spend.Public()}.Spend(spare[0], chia.CreateCoin(spare[0].PuzzleHash, spare[0].Amount))
				addPush(d, output, engine.Push{Purpose: engine.PurposeRival}, []puzzles.Spend{spend, own})
			}
		}
		return true
	}
}

// findGameCoin follows a game from any of its positions off chain to its unspent coin.
func findGameCoin(d engine.Introspection, positions []referee.Position) (puzzles.Referee, chia.Coin, bool) {
	records := map[chia.Hash]chia.CoinRecord{}
	for record := range maps.Values(d.Chain.Coins) {
		records[record.PuzzleHash] = record
	}
	for _, position := range positions {
		for puzzle := position.Coin; ; {
			record, exists := records[puzzle.Output().PuzzleHash]
			if exists && record.Spent == 0 {
				return puzzle, record.Coin, true
			}
			solution, err := puzzles.ReadSolution(d.Chain.Solutions[record.ID()])
			if err != nil || solution.Kind != puzzles.KindMove {
				break
			}
			puzzle = puzzle.Next(solution.Claim)
		}
	}
	return puzzles.Referee{}, chia.Coin{}, false
}

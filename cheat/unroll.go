package cheat

import (
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
)

// stateZero publishes the first state, as if no hand had been played.
func stateZero() tamperFunc {
	return publishOld(func(_, _ puzzles.State, _ chia.Hash) bool { return false })
}

// staleUnroll publishes the later state that left the cheater the most.
func staleUnroll() tamperFunc {
	return publishOld(func(kept, seen puzzles.State, payout chia.Hash) bool {
		return kept.Sequence == 0 || sumPayouts(payout, seen) > sumPayouts(payout, kept)
	})
}

// publishOld keeps one of the peer's signed states, and publishes it once the peer holds a later one.
func publishOld(prefer func(kept, seen puzzles.State, payout chia.Hash) bool) tamperFunc {
	var old *puzzles.SignedState
	return func(r *Role, d engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
		status := channel.Status()
		strike := r.shouldCheat() && status.Phase == engine.Active && old != nil && old.Sequence+2 < d.PeerSignedState.Sequence
		if !r.Cheated() && !strike {
			if old == nil || prefer(old.State, d.PeerSignedState.State, d.Config.PayoutPuzzleHash) {
				old = &d.PeerSignedState
			}
			return false
		}
		r.publishState(d, channel, output, *old)
		return true
	}
}

// publishState silences the cheater, and unrolls with state in place of its engine's own unroll or close.
func (r *Role) publishState(d engine.Introspection, channel *engine.Channel, output *engine.Output, state puzzles.SignedState) {
	output.Messages = nil
	withholdPushes(output, func(purpose engine.Purpose) bool {
		return purpose == engine.PurposeUnroll || purpose == engine.PurposeClose
	})
	if channel.Status().UnrollCoin == (chia.Hash{}) {
		r.replacePush(d, output, engine.PurposeUnroll, d.Puzzle.Unroll(d.Coin, int(d.Config.Side), state))
	}
}

func sumPayouts(payout chia.Hash, state puzzles.State) chia.Mojos {
	for _, output := range state.Outputs {
		if output.PuzzleHash == payout {
			return output.Amount
		}
	}
	return 0
}

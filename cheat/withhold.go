package cheat

import (
	"math"
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/wire"
	"hotpotato/session/transport"
)

// suppressOutput sends nothing, and pushes only what ends the cheater's own session: its sweep, the split
// of its reserve, and its claims, which an opponent with no share in a game has no reason to make for it.
func suppressOutput(output *engine.Output) {
	output.Messages = nil
	withholdPushes(output, func(purpose engine.Purpose) bool {
		return !slices.Contains([]engine.Purpose{engine.PurposeSweep, engine.PurposeSplit, engine.PurposeTimeout, engine.PurposeAccept}, purpose)
	})
}

// vanish goes silent in the middle of a hand, off chain and on.
func vanish() tamperFunc {
	return func(r *Role, _ engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
		gone := r.Cheated()
		for _, game := range channel.Games() {
			gone = gone || r.shouldCheat() && len(game.Hand.Moves) >= 2 && len(output.Messages) > 0
		}
		if gone {
			suppressOutput(output)
		}
		return gone
	}
}

// falseAck acknowledges messages that were never sent, as if the opponent had lost data, and then
// waits for them to make a mistake.
func falseAck() tamperFunc {
	return func(r *Role, _ engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
		if r.shouldCheat() && len(channel.Games()) > 0 {
			send, receive, _ := channel.FrameKeys()
			frame, err := transport.SealAck(send, receive, math.MaxUint32)
			if err != nil {
				output.Errors = append(output.Errors, err)
			}
			r.frames = append(r.frames, frame)
		} else if !r.Cheated() {
			return false
		}
		output.Messages = nil
		return true
	}
}

// vanishFunding goes silent when its funding contribution is due.
func vanishFunding() tamperFunc {
	return func(_ *Role, _ engine.Introspection, _ *engine.Channel, output *engine.Output) bool {
		suppressOutput(output)
		return true
	}
}

// lonePayment keeps its own wallet's payment back and pushes the opponent's alone, which strands
// their stake outside both wallet and channel.
func lonePayment() tamperFunc {
	return func(_ *Role, d engine.Introspection, _ *engine.Channel, output *engine.Output) bool {
		rewriteMessages(output, func(message *wire.Message) bool {
			if message.Contribution != nil {
				message.Contribution.Payment = nil
			}
			return true
		})
		for i, push := range output.Pushes {
			if push.Purpose == engine.PurposeFunding && d.PeerPayment != nil {
				output.Pushes[i].Bundle = *d.PeerPayment
			}
		}
		return d.PeerPayment != nil
	}
}

// stallClose plays honestly, but never lets its signature on a close out.
func stallClose() tamperFunc {
	return func(_ *Role, _ engine.Introspection, _ *engine.Channel, output *engine.Output) (stalled bool) {
		rewriteMessages(output, func(message *wire.Message) bool {
			stalled = stalled || message.Close != nil
			return message.Close == nil
		})
		withholdPushes(output, func(purpose engine.Purpose) bool { return purpose == engine.PurposeClose })
		return stalled
	}
}

package cheat

import (
	"sync/atomic"

	"hotpotato/engine"
	"hotpotato/engine/puzzles"
)

// A Replayer plays honestly and keeps every state that the peer signs, until it is told to publish one.
type Replayer struct {
	Role
	states     []puzzles.SignedState
	stateCount atomic.Int64
	selected   atomic.Pointer[int]
}

// NewReplayer returns a cheater for one channel.
func NewReplayer() *Replayer {
	r := &Replayer{}
	r.tamper = func(role *Role, d engine.Introspection, channel *engine.Channel, output *engine.Output) bool {
		if len(r.states) == 0 || r.states[len(r.states)-1].Sequence < d.PeerSignedState.Sequence {
			r.states = append(r.states, d.PeerSignedState)
			r.stateCount.Add(1)
		}
		index := r.selected.Load()
		if index != nil {
			role.publishState(d, channel, output, r.states[*index])
		}
		return index != nil
	}
	return r
}

// CountStates returns how many states it holds. The first is state 0. Any goroutine may call it.
func (r *Replayer) CountStates() int { return int(r.stateCount.Load()) }

// Publish unrolls, from the next block on, with the state at index, which is below CountStates. Any
// goroutine may call it.
func (r *Replayer) Publish(index int) { r.selected.Store(&index) }

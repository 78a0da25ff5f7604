// Package cheat is a dishonest player, for showing that an honest one is paid all the same. It
// stands outside the engine and rewrites what an honest engine would have sent.
package cheat

import (
	"maps"
	"slices"
	"sync/atomic"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/engine/wire"
)

// A tamperFunc rewrites one output. It reports whether it has now cheated.
type tamperFunc func(*Role, engine.Introspection, *engine.Channel, *engine.Output) bool

// A Role cheats once, in one channel. It never cheats with real money.
type Role struct {
	// These three are as in cheatKind.
	tamper    tamperFunc
	wrapRules func(*Role, referee.Rules) referee.Rules
	game      string
	// honestUpdateCount is the number of updates to play honestly first.
	honestUpdateCount uint64
	// armed is never set on a real network.
	armed   bool
	cheated atomic.Bool
	frames  [][]byte
	// bids are for the spends that the cheater pushes behind the back of its engine.
	bids map[chia.Hash]fees.Bid
}

// Catalog returns the rules that the cheater's engine plays by.
func (r *Role) Catalog(honest referee.Catalog) referee.Catalog {
	if r.wrapRules == nil {
		return honest
	}
	wrapped := maps.Clone(honest)
	for name, rules := range honest {
		if r.game == "" || r.game == name {
			wrapped[name] = versionedRules{r.wrapRules(r, rules), rules, r}
		}
	}
	return wrapped
}

// versionedRules wraps whichever version of the honest rules a channel selects.
type versionedRules struct {
	referee.Rules
	honest referee.Rules
	role   *Role
}

func (v versionedRules) SelectRules(version *protocol.Version) (referee.Rules, bool) {
	rules, ok := version.SelectRules(v.honest)
	return v.role.wrapRules(v.role, rules), ok
}

// Tamper is given each of the channel's outputs, before any of it is stored or leaves.
func (r *Role) Tamper(channel *engine.Channel, output *engine.Output) {
	disclosure, ok := channel.Introspect()
	if !ok || disclosure.Chain == nil || disclosure.Config.Network.IsRealMoney() {
		return
	}
	r.armed = disclosure.State.Sequence >= r.honestUpdateCount
	if r.tamper != nil && r.tamper(r, disclosure, channel, output) {
		r.cheated.Store(true)
	}
}

// Frames gives, once, any frames that the cheater wants sent beside its link's own.
func (r *Role) Frames() [][]byte {
	frames := r.frames
	r.frames = nil
	return frames
}

// Cheated reports whether the chance has come. Any goroutine may ask.
func (r *Role) Cheated() bool { return r.cheated.Load() }

func (r *Role) shouldCheat() bool { return r.armed && !r.Cheated() }

// rewriteMessages passes each message to change, which may alter it, and returns false to drop it.
func rewriteMessages(output *engine.Output, change func(*wire.Message) bool) {
	var kept [][]byte
	for _, data := range output.Messages {
		if message, err := wire.Decode(data); err != nil {
			kept = append(kept, data) // the hello
		} else if change(&message) {
			kept = append(kept, message.Encode())
		}
	}
	output.Messages = kept
}

// withholdPushes drops the pushes for which the purpose matches.
func withholdPushes(output *engine.Output, match func(engine.Purpose) bool) {
	output.Pushes = slices.DeleteFunc(output.Pushes, func(push engine.Push) bool { return match(push.Purpose) })
}

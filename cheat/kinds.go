package cheat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hotpotato/engine/referee"
)

// A cheatKind is one way to cheat.
type cheatKind struct {
	// newTamperFunc returns a new tamperFunc, which may keep state between outputs.
	newTamperFunc func() tamperFunc
	// wrapRules alters the cheater's rules, for moves that a validator passes until it is shown evidence.
	wrapRules func(*Role, referee.Rules) referee.Rules
	// game is the only game that the kind applies to, if it does not apply to all.
	game string
}

var cheatKinds = map[string]cheatKind{
	"stale-unroll":   {newTamperFunc: staleUnroll},
	"state-zero":     {newTamperFunc: stateZero},
	"illegal-move":   {newTamperFunc: forgeMove(corruptMoveData)},
	"wrong-share":    {newTamperFunc: forgeMove(misdeclareShare)},
	"bad-signature":  {newTamperFunc: badSignature},
	"false-ack":      {newTamperFunc: falseAck},
	"vanish":         {newTamperFunc: vanish},
	"vanish-funding": {newTamperFunc: vanishFunding},
	"lone-payment":   {newTamperFunc: lonePayment},
	"stall-close":    {newTamperFunc: stallClose},
	"drain-reserve":  {newTamperFunc: drainReserve, wrapRules: newMinRaiser},
	"pin":            {newTamperFunc: pinCoins},
	"bad-raise":      {newTamperFunc: forgeMove(negativeRaise), game: "spacepoker"},
	"early-reveal":   {newTamperFunc: forgeMove(earlyReveal), game: "krunk"},
	"false-clue":     {wrapRules: newFalseClue, game: "krunk"},
	"bad-word":       {wrapRules: newBadWord, game: "krunk"},
}

// Kinds lists the ways to cheat at a game, or at any game if its name is empty.
func Kinds(game string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(cheatKinds)), func(name string) bool {
		only := cheatKinds[name].game
		return game != "" && only != "" && only != game
	})
}

// New makes a cheater that acts at its first opportunity once after states have been signed.
func New(name string, after uint64) (*Role, error) {
	kind, ok := cheatKinds[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return nil, fmt.Errorf("there is no cheat %q: choose from %s", name, strings.Join(Kinds(""), ", "))
	}
	role := &Role{wrapRules: kind.wrapRules, game: kind.game, honestUpdateCount: after}
	if kind.newTamperFunc != nil {
		role.tamper = kind.newTamperFunc()
	}
	return role, nil
}

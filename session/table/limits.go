package table

import (
	"cmp"
	"fmt"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/games"
	"hotpotato/session/api"
)

// Limits are what the terms of the next hand must fit.
type Limits struct {
	// LocalBalance is what we may stake. LossLimited says that it is what the loss limit leaves, which
	// is less than our balance.
	LocalBalance, RemoteBalance chia.Mojos
	LossLimited                 bool
	// The timeouts are in blocks.
	MinTimeout, DefaultTimeout, MaxTimeout uint32
	Schedule                               fees.Schedule
}

// A BalanceError refuses a hand that costs one player more than they may stake.
type BalanceError struct {
	Cost, Balance chia.Mojos
	// Remote says that the player is the opponent, and LossLimited that Balance is what the loss
	// limit leaves.
	Remote, LossLimited bool
}

func (e *BalanceError) Error() string {
	return fmt.Sprintf("the hand costs %d mojos, and the balance is %d", e.Cost, e.Balance)
}

// NewLimits returns the limits on a session's first hand. The default timeout is the session's,
// since that suits both players. A lossLimit of 0 is none.
func NewLimits(network chia.Network, terms api.SessionTerms, minTimeout uint32, lossLimit chia.Mojos) Limits {
	l := Limits{LocalBalance: terms.MyBuyIn, RemoteBalance: terms.TheirBuyIn, DefaultTimeout: terms.UnrollTimeout}
	l.MinTimeout, l.MaxTimeout = engine.GameTimeouts(network)
	l.MinTimeout = max(l.MinTimeout, minTimeout)
	l.applyLossLimit(computeLossLeft(network, lossLimit, 0))
	return l
}

func (l *Limits) applyLossLimit(lossLeft *chia.Mojos) {
	if lossLeft != nil && *lossLeft < l.LocalBalance {
		l.LocalBalance, l.LossLimited = *lossLeft, true
	}
}

// computeLossLeft returns how much more a session may lose, or nil if there is no limit.
func computeLossLeft(network chia.Network, lossLimit chia.Mojos, profit int64) *chia.Mojos {
	if lossLimit == 0 || !network.HasMainnetRules() {
		return nil
	}
	return new(chia.Mojos(max(0, int64(min(lossLimit, engine.MaxStake))+profit)))
}

// Budget is the most that both players can stake.
func (l Limits) Budget() chia.Mojos { return min(l.LocalBalance, l.RemoteBalance) }

// ComputeMaxStake returns the most that both can put on game, or 0 if they cannot play it.
func (l Limits) ComputeMaxStake(game games.Game) chia.Mojos {
	if stake := game.DefaultTerms(l.Budget()).Stake; stake <= l.Budget() && stake >= games.MinTerms(game, l.Schedule).Stake {
		return stake
	}
	return 0
}

// allowsAnyHand assumes the network's lowest fees, so that a spike in them ends no session.
func (l Limits) allowsAnyHand(catalog games.Catalog, network chia.Network) bool {
	l.Schedule = fees.NewSchedule(network, 0)
	for _, game := range catalog {
		if l.ComputeMaxStake(game) > 0 {
			return true
		}
	}
	return false
}

// CheckHand fills in the defaults of terms, or says why that hand cannot be played.
func (l Limits) CheckHand(catalog games.Catalog, terms api.HandTerms) (api.HandTerms, error) {
	game, err := catalog.Find(terms.Game)
	if err != nil {
		return terms, api.RefuseField("game", "%v", err)
	}
	info := game.Info()
	terms.Game, terms.Timeout = info.Name, cmp.Or(terms.Timeout, l.DefaultTimeout)
	if info.HasUnit && terms.Unit == 0 {
		terms.Unit = game.DefaultTerms(terms.Stake).Unit
	}
	localCost, remoteCost, err := games.ComputeStakes(game, terms.ToReferee())
	switch {
	case err != nil:
		return terms, api.RefuseField("stake", "%v", err)
	case localCost > l.LocalBalance:
		return terms, &BalanceError{Cost: localCost, Balance: l.LocalBalance, LossLimited: l.LossLimited}
	case remoteCost > l.RemoteBalance:
		return terms, &BalanceError{Cost: remoteCost, Balance: l.RemoteBalance, Remote: true}
	case terms.Timeout < l.MinTimeout || terms.Timeout > l.MaxTimeout:
		return terms, api.RefuseField("timeout", "the timeout must be from %d to %d blocks", l.MinTimeout, l.MaxTimeout)
	}
	return terms, engine.CheckHandEnforceable(l.Schedule, game, terms.ToReferee())
}

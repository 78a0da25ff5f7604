package bot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/session/api"
)

// MaxStackUnits is the deepest stack that a bot plays, in betting units. Each unit is a raise that
// the opponent can force the bot to answer, and on chain to pay for.
const MaxStackUnits = 100

// A Policy limits the sessions and hands that a bot accepts. The zero Policy allows any game and
// stake, timeouts up to the network's default, stacks up to MaxStackUnits, and a buy-in of play
// money that the opponent at least matches.
type Policy struct {
	// Games lists the catalog names of the allowed games. Empty allows all.
	Games []string
	// MinStake and MaxStake bound the stake of a hand. A zero MaxStake is no limit.
	MinStake, MaxStake chia.Mojos
	// MaxBuyIn bounds the bot's own buy-in. Zero is no limit with play money, and allows no
	// session with real money.
	MaxBuyIn chia.Mojos
	// MaxTimeout bounds the unroll timeout and each hand's move timeout, in blocks. Zero is the
	// network's default, or the profile's protection window if that is longer.
	MaxTimeout uint32
	// UnlimitedPlayMoney lifts every limit on a network with play money.
	UnlimitedPlayMoney bool
}

// CheckSession returns why a session on these terms is declined, or nil.
func (p Policy) CheckSession(terms api.SessionTerms, wallet api.Wallet) error {
	switch {
	case wallet.Network == "":
		return errors.New("no wallet is connected")
	case p.UnlimitedPlayMoney && wallet.PlayMoney:
		return nil
	case p.MaxBuyIn == 0 && !wallet.PlayMoney:
		return errors.New("no maximum buy-in is set, and real money requires one")
	case p.MaxBuyIn != 0 && terms.MyBuyIn > p.MaxBuyIn:
		return fmt.Errorf("our buy-in of %d mojos exceeds the maximum of %d", terms.MyBuyIn, p.MaxBuyIn)
	case terms.MyBuyIn > terms.TheirBuyIn:
		return fmt.Errorf("our buy-in of %d mojos exceeds the opponent's %d", terms.MyBuyIn, terms.TheirBuyIn)
	case terms.MyBuyIn < p.MinStake:
		return fmt.Errorf("our buy-in of %d mojos is less than the minimum stake of %d", terms.MyBuyIn, p.MinStake)
	}
	limit := p.timeoutLimit(wallet.TimeoutRules)
	return cmp.Or(
		checkTimeout("unroll", terms.UnrollTimeout, limit),
		// The channel timeout bounds only the funding, so its default is always allowed.
		checkTimeout("channel", terms.ChannelTimeout, max(limit, engine.DefaultChannelTimeout)))
}

// CheckHand returns why a hand on these terms is declined in the given session, or nil.
func (p Policy) CheckHand(terms api.HandTerms, session api.Dashboard) error {
	switch {
	case p.UnlimitedPlayMoney && session.PlayMoney:
		return nil
	case len(p.Games) > 0 && !slices.Contains(p.Games, terms.Game):
		return fmt.Errorf("game %.40q is not one of %s", terms.Game, strings.Join(p.Games, ", "))
	case terms.Stake < p.MinStake:
		return fmt.Errorf("the stake of %d mojos is less than the minimum of %d", terms.Stake, p.MinStake)
	case p.MaxStake != 0 && terms.Stake > p.MaxStake:
		return fmt.Errorf("the stake of %d mojos exceeds the maximum of %d", terms.Stake, p.MaxStake)
	case terms.Unit != 0 && terms.Stake/terms.Unit > MaxStackUnits:
		return fmt.Errorf("the stack of %d units exceeds the maximum of %d", terms.Stake/terms.Unit, MaxStackUnits)
	}
	return checkTimeout("move", terms.Timeout, p.timeoutLimit(session.TimeoutRules))
}

// checkSatisfiable returns an error if the protection window rules out every session.
func (p Policy) checkSatisfiable(rules api.TimeoutRules) error {
	if limit := p.timeoutLimit(rules); limit < rules.MinTimeout {
		return fmt.Errorf("the maximum timeout of %d blocks is less than the profile's protection window of %d", limit, rules.MinTimeout)
	}
	return nil
}

// forOrder narrows p to the game, stake and buy-in of order.
func (p Policy) forOrder(order Order) Policy {
	return Policy{
		Games: []string{order.Terms.Game}, MinStake: order.Terms.Stake, MaxStake: order.Terms.Stake,
		MaxBuyIn: order.BuyIn, MaxTimeout: p.MaxTimeout,
	}
}

func (p Policy) timeoutLimit(rules api.TimeoutRules) uint32 {
	return cmp.Or(p.MaxTimeout, max(rules.DefaultTimeout, rules.MinTimeout))
}

func checkTimeout(name string, blocks, limit uint32) error {
	if blocks > limit {
		return fmt.Errorf("the %s timeout of %d blocks exceeds the maximum of %d", name, blocks, limit)
	}
	return nil
}

package engine

import (
	"fmt"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/wire"
)

// Protocol names the version that new channels use. Only a test assigns to it.
var Protocol = protocol.V2.Name

// Limits and defaults of a channel.
const (
	MaxStake              chia.Mojos = 1e18
	DefaultReserve        chia.Mojos = 5e9
	DefaultChannelTimeout            = 15
	MaxProposals                     = 100
	MaxGames                         = 16
	// FinalityDepth is the number of blocks after which a result is taken as final.
	FinalityDepth = 32
	// ConfirmationDepth is the number of blocks, under mainnet rules, after which the funding is played
	// on, a move is answered and a close frees the reserve.
	ConfirmationDepth = 6
)

// A Side is one end of a channel.
type Side int

// The initiator holds the potato first, and its stake coin is the launcher's parent.
const (
	Initiator Side = iota
	Receiver
)

// Other is the opposite end.
func (s Side) Other() Side { return 1 - s }

// Terms are what both players agree to before a channel opens.
type Terms wire.Terms

// DefaultTimeout is the usual number of blocks to preempt, and to make a move on chain.
func DefaultTimeout(network chia.Network) uint32 {
	if network.HasMainnetRules() {
		return 192
	}
	return 15
}

// Validate says what is wrong with the terms on this network.
func (t Terms) Validate(network chia.Network) error {
	for _, stake := range t.Stakes {
		if stake < 1 || stake > MaxStake {
			return fmt.Errorf("a buy-in must be from 1 to %d mojos, not %d", MaxStake, stake)
		}
	}
	if err := checkTimeout("channel", t.ChannelTimeout, 3, 30); err != nil {
		return err
	}
	if network.HasMainnetRules() {
		return checkTimeout("unroll", t.UnrollTimeout, 30, 4608)
	}
	return checkTimeout("unroll", t.UnrollTimeout, 3, 30)
}

// CheckEnforceable refuses a buy-in that would cost more to claim than it brings.
func (t Terms) CheckEnforceable(schedule fees.Schedule) error {
	if smaller := min(t.Stakes[0], t.Stakes[1]); smaller < schedule.MinBuyIn() {
		return &BelowMinimumError{Term: TermBuyIn, Amount: smaller, Minimum: schedule.MinBuyIn()}
	}
	return nil
}

// GameTimeouts is the range of blocks that a network allows for one move on chain.
func GameTimeouts(network chia.Network) (minimum, maximum uint32) {
	if network.HasMainnetRules() {
		return 30, 4608
	}
	return 3, 4608
}

// CheckGameTimeout says what is wrong with a game's timeout on this network.
func CheckGameTimeout(network chia.Network, blocks uint32) error {
	minimum, maximum := GameTimeouts(network)
	return checkTimeout("game", blocks, minimum, maximum)
}

func checkTimeout(name string, blocks, minimum, maximum uint32) error {
	if blocks < minimum || blocks > maximum {
		return fmt.Errorf("the %s timeout must be from %d to %d blocks, not %d", name, minimum, maximum, blocks)
	}
	return nil
}

// Config is one player's side of the agreement.
type Config struct {
	Network chia.Network `cbor:"Network"`
	Side    Side         `cbor:"Side"`
	Terms   Terms        `cbor:"Terms"`
	// PayoutPuzzleHash is the puzzle hash to which all of this player's money returns.
	PayoutPuzzleHash chia.Hash `cbor:"Payout"`
	// FeeReserve is paid in with the stake, for fees. What is left of it returns.
	FeeReserve chia.Mojos `cbor:"Reserve"`
	// MinFee is the least to pay for funding, closing and sweeping.
	MinFee chia.Mojos `cbor:"Fee"`
	// MinTimeoutBlocks is the shortest unroll or game timeout that this player accepts.
	MinTimeoutBlocks uint32 `cbor:"Window"`
	// WalletSends says that the wallet pushes its payments itself, so that their fees cannot be raised.
	WalletSends bool `cbor:"WalletSends,omitempty"`
}

func (c Config) validate() error {
	switch {
	case c.Side != Initiator && c.Side != Receiver:
		return fmt.Errorf("invalid side %d: expected 0 or 1", c.Side)
	case c.FeeReserve > MaxStake:
		return fmt.Errorf("the fee reserve must be at most %d mojos, not %d", MaxStake, c.FeeReserve)
	case c.Terms.UnrollTimeout < c.MinTimeoutBlocks:
		return fmt.Errorf("the unroll timeout of %d blocks is shorter than the protection window of %d",
			c.Terms.UnrollTimeout, c.MinTimeoutBlocks)
	}
	return c.Terms.Validate(c.Network)
}

func (c Config) stake() chia.Mojos { return c.Terms.Stakes[c.Side] }

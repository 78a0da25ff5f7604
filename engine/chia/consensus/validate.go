// Package consensus judges a spend bundle as a Chia node's mempool does. It knows no chain:
// whether the coins exist and are unspent is for the caller to say.
package consensus

import (
	"errors"
	"fmt"
	"math/big"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

const maxSpends = 6000

// Effects is what a valid bundle does, and when it may do it.
type Effects struct {
	Cost     uint64
	Fee      chia.Mojos
	Spends   []Spend // in the bundle's order
	Absolute Locks
}

// Spend is the part of one coin in a bundle.
type Spend struct {
	Coin      chia.Coin
	ID        chia.Hash
	Additions []Addition
	Relative  Locks // counted from the coin's birth
	Ephemeral bool  // the same bundle creates the coin
	Dedup     bool  // other bundles may share this very spend: it is unsigned and pays no fee

	birthHeight, birthSeconds *uint64 // as asserted
	needsBirth                bool    // has a relative lock, even one that cannot fail, or asserts its birth
	mustBeEphemeral           bool
	announcements             int
}

// Addition is a coin that a spend creates.
type Addition struct {
	Coin chia.Coin
	Hint []byte // the first memo, if it is of at most 32 bytes
}

// assertable is something that one spend establishes and another may assert, such as an announcement.
type assertable struct {
	assertion chia.Opcode
	subject   chia.Hash
}

// validation gathers what can be judged only once every spend has run.
type validation struct {
	Effects
	network    chia.Network
	created    map[chia.Hash]bool
	facts      map[assertable]bool
	asserted   []assertable
	messages   map[message]int // sent less received
	signed     []chia.SignedMessage
	reserveFee big.Int
}

// Validate runs every puzzle and checks every condition, the cost and the signature.
// Locks are left to CheckLocks.
func Validate(bundle chia.SpendBundle, network chia.Network) (*Effects, error) {
	if len(bundle.Spends) > maxSpends {
		return nil, fmt.Errorf("%w: more than %d", ErrTooManySpends, maxSpends)
	}
	conditions, cost, err := chia.RunSpends(bundle.Spends...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", runFailure(err), err)
	}
	v := validation{
		Cost: cost, Absolute: noLocks,
		network:  network,
		created:  map[chia.Hash]bool{},
		facts:    map[assertable]bool{},
		messages: map[message]int{},
	}
	for i, spend := range bundle.Spends {
		if err := v.addSpend(spend.Coin, conditions[i]); err != nil {
			return nil, err
		}
	}
	for _, check := range []func() error{v.checkFee, v.checkLocksCanOpen, v.checkAssertions, v.checkEphemeral} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	if !chia.Verify(bundle.Signature, v.signed) {
		return nil, ErrBadSignature
	}
	return new(v.Effects), nil
}

func runFailure(err error) Error {
	switch {
	case errors.Is(err, chia.ErrWrongPuzzle):
		return ErrWrongPuzzleHash
	case errors.Is(err, clvm.ErrCostExceeded):
		return ErrCostExceeded
	}
	return ErrRuntime
}

func (v *validation) addSpend(coin chia.Coin, conditions []*clvm.Node) error {
	spend := Spend{Coin: coin, ID: coin.ID(), Relative: noLocks, Dedup: true}
	spent := assertable{chia.OpAssertConcurrentSpend, spend.ID}
	if v.facts[spent] {
		return fmt.Errorf("%w: coin %s", ErrDoubleSpend, spend.ID)
	}
	v.facts[spent] = true
	v.facts[assertable{chia.OpAssertConcurrentPuzzle, coin.PuzzleHash}] = true
	for _, condition := range conditions {
		if err := v.addCondition(&spend, condition); err != nil {
			return fmt.Errorf("%w: coin %s, condition %s", err, spend.ID, condition)
		}
	}
	v.Spends = append(v.Spends, spend)
	return nil
}

// checkFee counts in big integers because sums of amounts can pass 64 bits.
func (v *validation) checkFee() error {
	var fee, surplus, amount big.Int
	for i := range v.Spends {
		spend := &v.Spends[i]
		surplus.SetUint64(uint64(spend.Coin.Amount))
		for _, addition := range spend.Additions {
			surplus.Sub(&surplus, amount.SetUint64(uint64(addition.Coin.Amount)))
		}
		spend.Dedup = spend.Dedup && surplus.Sign() <= 0
		fee.Add(&fee, &surplus)
	}
	switch {
	case fee.Sign() < 0:
		return fmt.Errorf("%w: outputs exceed inputs by %s", ErrMinting, fee.Neg(&fee))
	case fee.Cmp(&v.reserveFee) < 0:
		return fmt.Errorf("%w: %s reserved, %s left", ErrReserveFee, &v.reserveFee, &fee)
	case !fee.IsUint64():
		return ErrFeeTooLarge
	}
	v.Fee = chia.Mojos(fee.Uint64())
	return nil
}

func (v *validation) checkAssertions() error {
	for _, f := range v.asserted {
		if !v.facts[f] {
			return fmt.Errorf("%w: %s", assertionFailures[f.assertion], f.subject)
		}
	}
	for _, balance := range v.messages {
		if balance != 0 {
			return ErrUnmatchedMessage
		}
	}
	return nil
}

func (v *validation) checkEphemeral() error {
	for i := range v.Spends {
		spend := &v.Spends[i]
		spend.Ephemeral = v.created[spend.ID]
		switch {
		case spend.Ephemeral && spend.needsBirth:
			return fmt.Errorf("%w: coin %s", ErrEphemeralLock, spend.ID)
		case !spend.Ephemeral && spend.mustBeEphemeral:
			return fmt.Errorf("%w: coin %s", ErrNotEphemeral, spend.ID)
		}
	}
	return nil
}

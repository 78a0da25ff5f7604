package consensus

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

const maxMessageSize = 1024

// arguments reads a condition's arguments in order. It keeps the first failure and reads on with
// zero values, so that a rule need not check each step.
type arguments struct {
	rest *clvm.Node
	err  error
}

func (a *arguments) require(ok bool, failure Error) {
	if !ok && a.err == nil {
		a.err = failure
	}
}

func (a *arguments) next() *clvm.Node {
	first, rest, ok := a.rest.Pair()
	if a.require(ok, ErrInvalidCondition); !ok {
		return clvm.Nil
	}
	a.rest = rest
	return first
}

func (a *arguments) fixed(size int, failure Error) []byte {
	atom, _ := a.next().Atom()
	if a.require(len(atom) == size, failure); len(atom) != size {
		return make([]byte, size)
	}
	return atom
}

func (a *arguments) hash(failure Error) chia.Hash {
	return chia.Hash(a.fixed(len(chia.Hash{}), failure))
}

func (a *arguments) message() []byte {
	atom, ok := a.next().Atom()
	a.require(ok && len(atom) <= maxMessageSize, ErrInvalidCondition)
	return atom
}

// overflow says on which side of its range a number lies.
type overflow int

const (
	inRange overflow = iota
	negative
	tooLarge
)

// number reads an integer, which may lie outside 0 to limit but may not be padded with zeros.
func (a *arguments) number(limit uint64, failure Error) (uint64, overflow) {
	node := a.next()
	if v, ok := node.Uint64(); ok && v <= limit {
		return v, inRange
	}
	atom, ok := node.Atom()
	if ok && atom[0] >= 0x80 {
		return 0, negative
	}
	a.require(ok && (atom[0] != 0 || len(atom) > 1 && atom[1] >= 0x80), failure)
	return 0, tooLarge
}

func (a *arguments) bounded(limit uint64, failure Error) uint64 {
	v, side := a.number(limit, failure)
	a.require(side == inRange, failure)
	return v
}

func (a *arguments) amount() chia.Mojos {
	v, side := a.number(maxAmount, ErrInvalidCondition)
	a.require(side != negative, ErrNegativeAmount)
	a.require(side != tooLarge, ErrAmountTooLarge)
	return chia.Mojos(v)
}

package clvm

import (
	"errors"
	"fmt"
	"math/big"
)

// Each operator works in int64 where that cannot overflow, and in big.Int otherwise.

// Chia's limits on operands, in bytes.
const (
	maxFactorSize   = 256
	maxProductSize  = 1024
	maxDividendSize = 256
	maxDivisorSize  = 1024
)

const maxShift = 65535

var errDivisionByZero = errors.New("clvm: division by zero")

// areSmall reports whether args are so few and short that even their sum fits an int64.
func areSmall(args []*Node) bool {
	for _, arg := range args {
		if len(arg.atom) > 7 {
			return false
		}
	}
	return len(args) < 256
}

func (m *machine) newInt(v int64) *Node {
	if 0 < v && v < 0x80 {
		m.cost += costNewByte
		return byteAtoms[v]
	}
	return m.newAtom(putInt64((*[8]byte)(m.buffer(8)), v))
}

func (m *machine) newBig(v *big.Int) *Node {
	if v.IsInt64() {
		return m.newInt(v.Int64())
	}
	return m.newAtom(putBig(m.buffer(magnitudeSize(v)+1), v))
}

// fold makes an operator that combines its arguments from the left, and gives empty for none.
func fold(empty int64, small func(a, b int64) int64, large func(z, a, b *big.Int) *big.Int) operation {
	return func(m *machine, args []*Node) (*Node, error) {
		if len(args) == 0 {
			return m.newInt(empty), nil
		}
		if areSmall(args) {
			total := decodeInt64(args[0].atom)
			for _, arg := range args[1:] {
				total = small(total, decodeInt64(arg.atom))
			}
			return m.newInt(total), nil
		}
		total := setBig(&m.x, args[0].atom)
		for _, arg := range args[1:] {
			large(total, total, setBig(&m.y, arg.atom))
		}
		return m.newBig(total), nil
	}
}

func multiply(m *machine, args []*Node) (*Node, error) {
	if len(args) == 0 {
		return m.newInt(1), nil
	}
	size := len(args[0].atom)
	if len(args) == 2 && size+len(args[1].atom) <= 8 {
		m.cost += productCost(size, len(args[1].atom))
		return m.newInt(decodeInt64(args[0].atom) * decodeInt64(args[1].atom)), nil
	}
	for _, arg := range args {
		if len(arg.atom) > maxFactorSize {
			return nil, fmt.Errorf("clvm: a factor is longer than %d bytes", maxFactorSize)
		}
	}
	product, spare := setBig(&m.x, args[0].atom), &m.z
	for _, arg := range args[1:] {
		m.cost += productCost(size, len(arg.atom))
		product, spare = spare.Mul(product, setBig(&m.y, arg.atom)), product
		if size = magnitudeSize(product); size > maxProductSize {
			return nil, fmt.Errorf("clvm: a product is longer than %d bytes", maxProductSize)
		}
	}
	return m.newBig(product), nil
}

func productCost(sizeA, sizeB int) int64 { return int64(885 + 6*(sizeA+sizeB) + sizeA*sizeB/128) }

// divide makes an operator that rounds down and gives the quotient, the remainder or their pair.
func divide(wantQuotient, wantRemainder bool) operation {
	return func(m *machine, args []*Node) (*Node, error) {
		quotient, remainder, err := m.floorDivide(args[0].atom, args[1].atom)
		switch {
		case err != nil:
			return nil, err
		case !wantRemainder:
			return m.newBig(quotient), nil
		case !wantQuotient:
			return m.newBig(remainder), nil
		}
		return m.cons(m.newBig(quotient), m.newBig(remainder)), nil
	}
}

func (m *machine) floorDivide(a, b []byte) (quotient, remainder *big.Int, err error) {
	switch {
	case len(a) > maxDividendSize || len(b) > maxDivisorSize:
		return nil, nil, fmt.Errorf("clvm: cannot divide %d bytes by %d bytes", len(a), len(b))
	case len(Shortest(b)) == 0:
		return nil, nil, errDivisionByZero
	case len(a) <= 8 && len(b) <= 8 && !isNegative(a) && !isNegative(b):
		x, y := decodeInt64(a), decodeInt64(b)
		return m.x.SetInt64(x / y), m.z.SetInt64(x % y), nil
	}
	divisor := setBig(&m.y, b)
	quotient, remainder = m.x.QuoRem(setBig(&m.x, a), divisor, &m.z)
	if remainder.Sign() == -divisor.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, divisor)
	}
	return quotient, remainder, nil
}

func greater(m *machine, args []*Node) (*Node, error) {
	a, b := args[0].atom, args[1].atom
	if areSmall(args) {
		return boolean(decodeInt64(a) > decodeInt64(b)), nil
	}
	return boolean(setBig(&m.x, a).Cmp(setBig(&m.y, b)) > 0), nil
}

// shift makes an operator that reads its first argument with decode and shifts it left.
func shift(decode func(*big.Int, []byte) *big.Int) operation {
	return func(m *machine, args []*Node) (*Node, error) {
		by, ok := smallOperand(args[1])
		if !ok || by < -maxShift || by > maxShift {
			return nil, fmt.Errorf("clvm: a shift is more than %d bits", maxShift)
		}
		v := decode(&m.x, args[0].atom)
		if by >= 0 {
			v.Lsh(v, uint(by))
		} else {
			v.Rsh(v, uint(-by))
		}
		m.cost += 3 * int64(len(args[0].atom)+magnitudeSize(v))
		return m.newBig(v), nil
	}
}

func complement(m *machine, args []*Node) (*Node, error) {
	return m.newBig(m.x.Not(setBig(&m.x, args[0].atom))), nil
}

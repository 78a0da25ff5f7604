package clvm

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

const (
	opVerifyP256 = "\x1c\x3a\x8f\x00"

	unlimitedArgs = math.MaxInt
)

type operation func(m *machine, args []*Node) (*Node, error)

type operator struct {
	name                    string
	minArgs, maxArgs        int
	takesPairs              bool
	cost, argCost, byteCost int64 // once, for each argument, and for each byte of those
	run                     operation
}

var operators = [256]*operator{
	7:  {"l", 1, 1, true, 19, 0, 0, isList},
	8:  {"x", 0, unlimitedArgs, true, 0, 0, 0, raise},
	9:  {"=", 2, 2, false, 117, 0, 1, equal},
	10: {">s", 2, 2, false, 117, 0, 1, greaterBytes},
	11: {"sha256", 0, unlimitedArgs, false, 87, 134, 2, digest},
	12: {"substr", 2, 3, false, 1, 0, 0, substring},
	13: {"strlen", 1, 1, false, 173, 0, 1, length},
	14: {"concat", 0, unlimitedArgs, false, 142, 135, 3, concatenate},
	16: {"+", 0, unlimitedArgs, false, 99, 320, 3, fold(0, func(a, b int64) int64 { return a + b }, (*big.Int).Add)},
	17: {"-", 0, unlimitedArgs, false, 99, 320, 3, fold(0, func(a, b int64) int64 { return a - b }, (*big.Int).Sub)},
	18: {"*", 0, unlimitedArgs, false, 92, 0, 0, multiply},
	19: {"/", 2, 2, false, 988, 0, 4, divide(true, false)},
	20: {"divmod", 2, 2, false, 1116, 0, 6, divide(true, true)},
	21: {">", 2, 2, false, 498, 0, 2, greater},
	22: {"ash", 2, 2, false, 596, 0, 0, shift(setBig)},
	23: {"lsh", 2, 2, false, 277, 0, 0, shift((*big.Int).SetBytes)},
	24: {"logand", 0, unlimitedArgs, false, 100, 264, 3, fold(-1, func(a, b int64) int64 { return a & b }, (*big.Int).And)},
	25: {"logior", 0, unlimitedArgs, false, 100, 264, 3, fold(0, func(a, b int64) int64 { return a | b }, (*big.Int).Or)},
	26: {"logxor", 0, unlimitedArgs, false, 100, 264, 3, fold(0, func(a, b int64) int64 { return a ^ b }, (*big.Int).Xor)},
	27: {"lognot", 1, 1, false, 331, 0, 3, complement},
	32: {"not", 1, 1, true, 200, 0, 0, not},
	33: {"any", 0, unlimitedArgs, true, 200, 300, 0, anyTrue},
	34: {"all", 0, unlimitedArgs, true, 200, 300, 0, allTrue},
	61: {"%", 2, 2, false, 988, 0, 4, divide(false, true)},
}

var p256Operator = &operator{"secp256r1_verify", 3, 3, false, 1_850_000, 0, 0, verifyP256}

func findOperator(opcode []byte) *operator {
	switch {
	case len(opcode) == 1:
		return operators[opcode[0]]
	case string(opcode) == opVerifyP256:
		return p256Operator
	}
	return nil
}

// newAtom charges for b, which must never change again, as the result of an operator.
func (m *machine) newAtom(b []byte) *Node {
	m.cost += costNewByte * int64(len(b))
	return m.atom(b)
}

func boolean(b bool) *Node {
	if b {
		return byteAtoms[1]
	}
	return Nil
}

func isList(_ *machine, args []*Node) (*Node, error) { return boolean(args[0].isPair()), nil }

func raise(_ *machine, args []*Node) (*Node, error) {
	return nil, fmt.Errorf("clvm: the program raised %s", List(args...))
}

func equal(_ *machine, args []*Node) (*Node, error) {
	return boolean(bytes.Equal(args[0].atom, args[1].atom)), nil
}

func greaterBytes(_ *machine, args []*Node) (*Node, error) {
	return boolean(bytes.Compare(args[0].atom, args[1].atom) > 0), nil
}

func not(_ *machine, args []*Node) (*Node, error) { return boolean(args[0].IsNil()), nil }

func anyTrue(_ *machine, args []*Node) (*Node, error) {
	return boolean(slices.ContainsFunc(args, func(n *Node) bool { return !n.IsNil() })), nil
}

func allTrue(_ *machine, args []*Node) (*Node, error) {
	return boolean(!slices.ContainsFunc(args, (*Node).IsNil)), nil
}

func digest(m *machine, args []*Node) (*Node, error) {
	hash := sha256.New()
	for _, arg := range args {
		hash.Write(arg.atom)
	}
	return m.newAtom(hash.Sum(m.buffer(sha256.Size)[:0])), nil
}

func substring(m *machine, args []*Node) (*Node, error) {
	text := args[0].atom
	start, ok := smallOperand(args[1])
	end := len(text)
	if ok && len(args) == 3 {
		end, ok = smallOperand(args[2])
	}
	if !ok || start < 0 || start > end || end > len(text) {
		return nil, errors.New("clvm: substr reaches outside its atom")
	}
	return m.atom(text[start:end]), nil
}

// smallOperand reads an index or a shift, which may take four bytes at most.
func smallOperand(n *Node) (int, bool) { return int(decodeInt64(n.atom)), len(n.atom) <= 4 }

func length(m *machine, args []*Node) (*Node, error) { return m.newInt(int64(len(args[0].atom))), nil }

func concatenate(m *machine, args []*Node) (*Node, error) {
	size := 0
	for _, arg := range args {
		if size += len(arg.atom); size > MaxMemory-m.allocated {
			return nil, errOutOfMemory
		}
	}
	joined := m.buffer(size)[:0]
	for _, arg := range args {
		joined = append(joined, arg.atom...)
	}
	return m.newAtom(joined), nil
}

// verifyP256 takes a key, a digest and the signature r ‖ s, and fails unless they match.
func verifyP256(_ *machine, args []*Node) (*Node, error) {
	key, err := parseP256Key(args[0].atom)
	if err != nil {
		return nil, fmt.Errorf("clvm: secp256r1_verify: %w", err)
	}
	hash, signature := args[1].atom, args[2].atom
	if len(hash) != 32 || len(signature) != 64 ||
		!ecdsa.Verify(key, hash, new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		return nil, errors.New("clvm: secp256r1_verify: the signature is wrong")
	}
	return Nil, nil
}

// parseP256Key reads the forms that Chia does: uncompressed, compressed, and compact (x alone,
// standing for the point with the smaller y).
func parseP256Key(b []byte) (*ecdsa.PublicKey, error) {
	const compressed, uncompressed, compact = 2, 4, 5
	curve := elliptic.P256()
	if len(b) != 33 {
		return ecdsa.ParseUncompressedPublicKey(curve, b)
	}
	isCompact := b[0] == compact
	if isCompact {
		b = append([]byte{compressed}, b[1:]...)
	}
	x, y := elliptic.UnmarshalCompressed(curve, b)
	if x == nil {
		return nil, errors.New("the key is not on the curve")
	}
	if other := new(big.Int).Sub(curve.Params().P, y); isCompact && other.Cmp(y) < 0 {
		y = other
	}
	return ecdsa.ParseUncompressedPublicKey(curve, slices.Concat([]byte{uncompressed}, b[1:], y.FillBytes(make([]byte, 32))))
}

package clvm

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"slices"
)

// Integers are big-endian two's complement. The canonical form is the shortest, so zero is nil.

// Int returns the canonical atom for v.
func Int(v int64) *Node {
	var buffer [8]byte
	return Atom(putInt64(&buffer, v))
}

// Uint returns the canonical atom for v.
func Uint(v uint64) *Node {
	var buffer [9]byte
	binary.BigEndian.PutUint64(buffer[1:], v)
	return Atom(Shortest(buffer[:]))
}

// Uint64 returns the value of an atom that is canonical, not negative, and fits.
func (n *Node) Uint64() (uint64, bool) {
	b := n.atom
	if n.isPair() || isNegative(b) || len(Shortest(b)) != len(b) || len(b) > 9 || len(b) == 9 && b[0] != 0 {
		return 0, false
	}
	return uint64(decodeInt64(b)), true
}

// EncodeInt returns the canonical bytes of v.
func EncodeInt(v *big.Int) []byte { return putBig(make([]byte, magnitudeSize(v)+1), v) }

// DecodeInt reads b as a signed integer, canonical or not.
func DecodeInt(b []byte) *big.Int { return setBig(new(big.Int), b) }

func isNegative(b []byte) bool { return len(b) > 0 && b[0] >= 0x80 }

// Shortest drops the leading bytes that only repeat the sign.
func Shortest(b []byte) []byte {
	for len(b) > 0 && (b[0] == 0 && !isNegative(b[1:]) || b[0] == 0xff && isNegative(b[1:])) {
		b = b[1:]
	}
	return b
}

// decodeInt64 returns the low 64 bits of the integer b.
func decodeInt64(b []byte) (v int64) {
	if isNegative(b) {
		v = -1
	}
	for _, digit := range b {
		v = v<<8 | int64(digit)
	}
	return v
}

func putInt64(buffer *[8]byte, v int64) []byte {
	if v == 0 {
		return nil
	}
	binary.BigEndian.PutUint64(buffer[:], uint64(v))
	return buffer[7-bits.Len64(uint64(v^v>>63))/8:]
}

// magnitudeSize counts the bytes of v without its sign.
func magnitudeSize(v *big.Int) int { return (v.BitLen() + 7) / 8 }

// putBig encodes v in buffer, which must be longer than its magnitude.
func putBig(buffer []byte, v *big.Int) []byte {
	v.FillBytes(buffer)
	if v.Sign() < 0 {
		carry := 1
		for i, digit := range slices.Backward(buffer) {
			carry += int(^digit)
			buffer[i], carry = byte(carry), carry>>8
		}
	}
	return Shortest(buffer)
}

func setBig(z *big.Int, b []byte) *big.Int {
	if !isNegative(b) {
		return z.SetBytes(b)
	}
	inverted := make([]byte, 0, 64)
	for _, digit := range b {
		inverted = append(inverted, ^digit)
	}
	return z.Not(z.SetBytes(inverted))
}

package clvm

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Hash is a SHA-256 digest: a tree hash, a coin's id, a bundle's name.
type Hash [32]byte

// String returns h in hex, without 0x.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes h in hex with 0x, as Chia's RPC does.
func (h Hash) MarshalText() ([]byte, error) { return EncodeHex(h[:]), nil }

// UnmarshalText reads hex with or without 0x.
func (h *Hash) UnmarshalText(text []byte) error { return DecodeHexInto(h[:], text) }

// Node returns h as an atom.
func (h Hash) Node() *Node { return &Node{atom: h[:]} }

// EncodeHex writes b in hex with 0x.
func EncodeHex(b []byte) []byte { return hex.AppendEncode([]byte("0x"), b) }

// DecodeHex reads hex with or without 0x.
func DecodeHex(text []byte) ([]byte, error) {
	return hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte("0x")))
}

// DecodeHexInto is DecodeHex for a value that must fill dst exactly.
func DecodeHexInto(dst, text []byte) error {
	b, err := DecodeHex(text)
	if err != nil {
		return err
	}
	if len(b) != len(dst) {
		return fmt.Errorf("expected %d bytes of hex, got %d", len(dst), len(b))
	}
	copy(dst, b)
	return nil
}

// AtomHash returns the tree hash of an atom.
func AtomHash(atom []byte) Hash {
	var buffer [128]byte
	return sha256.Sum256(append(append(buffer[:0], 1), atom...))
}

// PairHash returns the tree hash of a pair, given those of its halves.
func PairHash(first, rest Hash) Hash {
	buffer := [65]byte{2}
	copy(buffer[1:], first[:])
	copy(buffer[33:], rest[:])
	return sha256.Sum256(buffer[:])
}

// ListHash returns the tree hash of a proper list, given those of its items.
func ListHash(items ...Hash) Hash {
	hash := Nil.Hash()
	for _, item := range slices.Backward(items) {
		hash = PairHash(item, hash)
	}
	return hash
}

// Hash returns the tree hash of n. That of a puzzle is its puzzle hash.
func (n *Node) Hash() Hash {
	switch {
	case n.hash != nil:
		return *n.hash
	case n.isPair():
		return PairHash(n.first.Hash(), n.rest.Hash())
	}
	return AtomHash(n.atom)
}

// CurriedHash is Curry(mod, args...).Hash(), without building the tree.
func CurriedHash(mod *Node, args ...*Node) Hash {
	call := func(operator byte, quoted *Node, env Hash) Hash {
		quote := PairHash(byteAtoms[opQuote].Hash(), quoted.Hash())
		return PairHash(byteAtoms[operator].Hash(), PairHash(quote, PairHash(env, Nil.Hash())))
	}
	env := byteAtoms[1].Hash()
	for _, arg := range slices.Backward(args) {
		env = call(opCons, arg, env)
	}
	return call(opApply, mod, env)
}

// withHash returns a copy of n that remembers its tree hash.
func (n *Node) withHash() *Node {
	hashed := *n
	hashed.hash = new(n.Hash())
	return &hashed
}

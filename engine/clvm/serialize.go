package clvm

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// MaxSize is the longest value that Parse accepts, in bytes with back-references written out.
// It is more than twice what a block holds.
const MaxSize = 2 << 20

const (
	markPair          = 0xff
	markBackReference = 0xfe
	maxPrefixSize     = 5
)

var (
	errTruncated = errors.New("clvm: the value is cut short")
	errTooLarge  = fmt.Errorf("clvm: the value is larger than %d bytes", MaxSize)
)

// Bytes returns the wire form of n, without back-references.
func (n *Node) Bytes() []byte { return n.appendTo(make([]byte, 0, 128)) }

func (n *Node) appendTo(out []byte) []byte {
	for ; n.isPair(); n = n.rest {
		out = n.first.appendTo(append(out, markPair))
	}
	// A prefix of k bytes is k one bits, a zero bit, and the atom's length.
	if k := prefixSize(n.atom); k > 0 {
		prefix := (1<<k-1)<<(7*k) | uint64(len(n.atom))
		for i := k - 1; i >= 0; i-- {
			out = append(out, byte(prefix>>(8*i)))
		}
	}
	return append(out, n.atom...)
}

func prefixSize(atom []byte) int {
	if len(atom) == 1 && atom[0] < 0x80 {
		return 0
	}
	return bits.Len(uint(len(atom)))/7 + 1
}

// remainingSizeAfter subtracts the size of n's wire form from room, and stops early once that is negative.
func (n *Node) remainingSizeAfter(room int) int {
	for ; n.isPair() && room >= 0; n = n.rest {
		room = n.first.remainingSizeAfter(room - 1)
	}
	return room - prefixSize(n.atom) - len(n.atom)
}

// MustParseHex parses an embedded program and hashes it, once and for all.
func MustParseHex(text string) *Node {
	b, err := DecodeHex(bytes.TrimSpace([]byte(text)))
	if err != nil {
		panic(err)
	}
	n, err := Parse(b)
	if err != nil {
		panic(err)
	}
	return n.withHash()
}

// Parse reads exactly one value of at most MaxSize. It sets no limit on nesting because the chain
// sets none, and an opponent must not be able to make a spend that we cannot read.
func Parse(b []byte) (*Node, error) { return parse(b, true) }

// ParsePlain is Parse without back-references, which a block may hold but a mempool refuses.
func ParsePlain(b []byte) (*Node, error) { return parse(b, false) }

func parse(b []byte, allowReferences bool) (*Node, error) {
	if len(b) > MaxSize {
		return nil, errTooLarge
	}
	p := parser{input: bytes.Clone(b), stack: Nil, allowReferences: allowReferences}
	n, err := p.value()
	switch {
	case err != nil:
		return nil, err
	case len(p.input) > 0:
		return nil, fmt.Errorf("clvm: %d bytes follow the value", len(p.input))
	case n.remainingSizeAfter(MaxSize) < 0:
		return nil, errTooLarge
	}
	return n, nil
}

type parser struct {
	arena
	allowReferences bool
	input           []byte
	stack           *Node // the first halves of unfinished pairs, as the list into which back-references point
}

func (p *parser) value() (*Node, error) {
	hasFirst := make([]bool, 0, 64) // one for each unfinished pair
	for {
		if p.skip(markPair) {
			hasFirst = append(hasFirst, false)
			continue
		}
		n, err := p.leaf()
		if err != nil {
			return nil, err
		}
		for ; len(hasFirst) > 0 && hasFirst[len(hasFirst)-1]; hasFirst = hasFirst[:len(hasFirst)-1] {
			n, p.stack = p.cons(p.stack.first, n), p.stack.rest
		}
		if len(hasFirst) == 0 {
			return n, nil
		}
		hasFirst[len(hasFirst)-1] = true
		p.stack = p.cons(n, p.stack)
	}
}

func (p *parser) skip(mark byte) bool {
	found := len(p.input) > 0 && p.input[0] == mark
	if found {
		p.input = p.input[1:]
	}
	return found
}

func (p *parser) leaf() (*Node, error) {
	isReference := p.skip(markBackReference)
	if isReference && !p.allowReferences {
		return nil, errors.New("clvm: back-references are not allowed here")
	}
	atom, err := p.atomBytes()
	if err != nil {
		return nil, err
	}
	if !isReference {
		return p.atom(atom), nil
	}
	n, _ := resolvePath(atom, p.stack)
	if n == nil {
		return nil, errors.New("clvm: a back-reference points at nothing")
	}
	return n, nil
}

func (p *parser) atomBytes() ([]byte, error) {
	if len(p.input) == 0 {
		return nil, errTruncated
	}
	k := bits.LeadingZeros8(^p.input[0])
	if k > maxPrefixSize {
		return nil, errTooLarge
	}
	if k > len(p.input) {
		return nil, errTruncated
	}
	size := uint64(1)
	if k > 0 {
		size = uint64(decodeInt64(p.input[:k])) & (1<<(7*k) - 1)
	}
	rest := p.input[k:]
	if size > uint64(len(rest)) {
		return nil, errTruncated
	}
	p.input = rest[size:]
	return rest[:size], nil
}

// resolvePath walks path from n and returns where it ends, or nil if it runs into an atom, and the
// cost. Read from the lowest bit, 0 means first and 1 rest; the highest set bit ends the path.
func resolvePath(path []byte, n *Node) (*Node, int64) {
	cost := int64(costPath)
	for ; len(path) > 0 && path[0] == 0; path = path[1:] {
		cost += costPathStep
	}
	if len(path) == 0 {
		return Nil, cost
	}
	for i, digit := range slices.Backward(path) {
		steps := uint(digit)
		if i > 0 {
			steps |= 0x100
		}
		for ; steps > 1; steps >>= 1 {
			if !n.isPair() {
				return nil, cost
			}
			if steps&1 == 0 {
				n = n.first
			} else {
				n = n.rest
			}
			cost += costPathStep
		}
	}
	return n, cost
}

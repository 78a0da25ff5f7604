// Package clvm is the language in which Chia's coins are locked: its values, their wire form and
// tree hash, and an interpreter that gives Chia's exact results and costs.
package clvm

import (
	"encoding/hex"
	"slices"
	"strings"
)

// Node is an atom (a string of bytes) or a pair. It never changes, so goroutines may share it.
type Node struct {
	first, rest *Node // nil in an atom
	atom        []byte
	hash        *Hash // set where the tree hash is known in advance
}

var (
	// Nil is the empty atom, which is also false, zero and the empty list.
	Nil = (&Node{}).withHash()

	// byteAtoms holds every one-byte atom, so that none is ever allocated or hashed twice.
	byteAtoms = func() (atoms [256]*Node) {
		for b := range atoms {
			atoms[b] = (&Node{atom: []byte{byte(b)}}).withHash()
		}
		return atoms
	}()
)

// sharedAtom returns the ready-made node for b, or nil if there is none.
func sharedAtom(b []byte) *Node {
	switch len(b) {
	case 0:
		return Nil
	case 1:
		return byteAtoms[b[0]]
	}
	return nil
}

// Atom returns an atom holding a copy of b.
func Atom(b []byte) *Node {
	if n := sharedAtom(b); n != nil {
		return n
	}
	return &Node{atom: slices.Clip(slices.Clone(b))}
}

// Text returns an atom holding the bytes of s.
func Text(s string) *Node { return Atom([]byte(s)) }

// Cons returns the pair of first and rest.
func Cons(first, rest *Node) *Node { return &Node{first: first, rest: rest} }

// List returns the proper list of items.
func List(items ...*Node) *Node {
	cells := make([]Node, len(items))
	list := Nil
	for i, item := range slices.Backward(items) {
		cells[i].first, cells[i].rest = item, list
		list = &cells[i]
	}
	return list
}

// Curry returns mod with its first arguments fixed: (a (q . mod) (c (q . arg) ... 1)).
func Curry(mod *Node, args ...*Node) *Node {
	env := byteAtoms[1]
	for _, arg := range slices.Backward(args) {
		env = List(byteAtoms[opCons], Cons(byteAtoms[opQuote], arg), env)
	}
	return List(byteAtoms[opApply], Cons(byteAtoms[opQuote], mod), env)
}

func (n *Node) isPair() bool { return n.first != nil }

// Atom returns an atom's bytes, which the caller must not change.
func (n *Node) Atom() ([]byte, bool) { return n.atom, !n.isPair() }

// Pair returns the halves of a pair.
func (n *Node) Pair() (first, rest *Node, ok bool) { return n.first, n.rest, n.isPair() }

// IsNil reports whether n is the empty atom.
func (n *Node) IsNil() bool { return !n.isPair() && len(n.atom) == 0 }

// Items returns the items of a proper list, one that ends in nil.
func (n *Node) Items() ([]*Node, bool) {
	count, end := 0, n
	for ; end.isPair(); end = end.rest {
		count++
	}
	if !end.IsNil() {
		return nil, false
	}
	items := make([]*Node, count)
	for i := range items {
		items[i], n = n.first, n.rest
	}
	return items, true
}

// maxStringLength keeps String short even for a tree that shares its branches many times over.
const maxStringLength = 4096

// String writes n as Chialisp with atoms in hex, for people to read. A long value is cut short.
func (n *Node) String() string {
	var text strings.Builder
	n.write(&text)
	if text.Len() > maxStringLength {
		return text.String()[:maxStringLength] + "…"
	}
	return text.String()
}

func (n *Node) write(text *strings.Builder) {
	if n.IsNil() {
		text.WriteString("()")
		return
	}
	if !n.isPair() {
		text.WriteString("0x" + hex.EncodeToString(n.atom[:min(len(n.atom), maxStringLength)]))
		return
	}
	for separator := "("; n.isPair(); n, separator = n.rest, " " {
		if text.Len() > maxStringLength {
			return
		}
		text.WriteString(separator)
		n.first.write(text)
	}
	if !n.IsNil() {
		text.WriteString(" . ")
		n.write(text)
	}
	text.WriteString(")")
}

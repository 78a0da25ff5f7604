package clvm

import "slices"

const (
	nodeSize    = 48 // bytes, on a 64-bit machine
	minSlabSize = 1 << 9
	maxSlabSize = 16 << 10
)

// arena hands out nodes and bytes from slabs, so that many values cost one allocation. The
// garbage collector frees a slab with the last value in it.
type arena struct {
	nodes     []Node
	bytes     []byte
	slabs     int // of nodes
	allocated int // in bytes
}

// slabSize grows with use, so that small jobs stay small.
func (a *arena) slabSize() int { return min(max(a.allocated, minSlabSize), maxSlabSize) }

func (a *arena) node() *Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]Node, a.slabSize()/nodeSize)
		a.slabs++
		a.allocated += len(a.nodes) * nodeSize
	}
	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

func (a *arena) cons(first, rest *Node) *Node {
	n := a.node()
	n.first, n.rest = first, rest
	return n
}

// atom wraps b, which must never change again.
func (a *arena) atom(b []byte) *Node {
	if n := sharedAtom(b); n != nil {
		return n
	}
	n := a.node()
	n.atom = slices.Clip(b)
	return n
}

func (a *arena) buffer(size int) []byte {
	if len(a.bytes) < size {
		a.bytes = make([]byte, max(size, a.slabSize()/4))
		a.allocated += len(a.bytes)
	}
	b := a.bytes[:size]
	a.bytes = a.bytes[size:]
	return b
}

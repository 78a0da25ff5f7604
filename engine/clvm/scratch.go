package clvm

import "sync"

// scratch is the first slab of a run. Nearly all that a run builds is dead by its end, so the
// result is copied out and the slab reused, which spares the garbage collector.
type scratch [8192]Node

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// While a result is being copied out, the hash field of each scratch node holds one of these.
var notCopied, copiedToFirst = new(Hash), new(Hash)

// release returns result in a form that outlives the run. a is the arena that began with s.
func (s *scratch) release(a *arena, result *Node) *Node {
	if a.slabs > 0 { // later slabs point into s, so it stays with them
		return result
	}
	used := s[:len(s)-len(a.nodes)]
	for i := range used {
		used[i].hash = notCopied
	}
	result = new(arena).copyOut(result)
	clear(used)
	scratchPool.Put(s)
	return result
}

// copyOut copies each scratch node once, so that shared branches stay shared.
func (a *arena) copyOut(n *Node) *Node {
	switch n.hash {
	case copiedToFirst:
		return n.first
	case notCopied:
		copied := a.node()
		if copied.atom = n.atom; n.isPair() {
			copied.first, copied.rest = a.copyOut(n.first), a.copyOut(n.rest)
		}
		n.hash, n.first = copiedToFirst, copied
		return copied
	}
	return n
}

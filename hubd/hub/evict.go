package hub

import (
	"cmp"
	"slices"
)

// A socket can be evicted once it has held buffers for this many consecutive
// ticks of low memory.
const evictAfterTicks = 4

// evictLargestBuffers aborts the sockets with the largest long-held buffers
// until half of the budget is free, so that stalled readers and unfinished
// frames cannot exhaust it.
func (s *Server) evictLargestBuffers() {
	excess := s.memory.Used() - int64(s.config.MaxBufferedBytes/2)
	if excess <= 0 {
		s.lowMemoryTicks = 0
		return
	}
	s.lowMemoryTicks++
	type candidate struct {
		*client
		held int64
	}
	var candidates []candidate
	for _, c := range s.allClients() {
		held := c.conn.BufferedBytes()
		if held == 0 {
			c.bufferedTicks = 0
		} else if c.bufferedTicks = min(c.bufferedTicks+1, s.lowMemoryTicks); c.bufferedTicks >= evictAfterTicks {
			candidates = append(candidates, candidate{c, held})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.held, a.held) })
	for _, h := range candidates {
		if excess <= 0 {
			return
		}
		excess -= h.held
		h.conn.Abort()
		s.counts.outOfMemory.Add(1)
	}
}

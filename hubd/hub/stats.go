package hub

import "sync/atomic"

// Stats describes a node now, and counts what it has done since it started.
type Stats struct {
	// These three are of the whole cluster.
	Nodes, Players, Challenges int

	Sockets       int
	BufferedBytes int64

	RelayedFrames, RelayedBytes, Undelivered uint64
	// Sockets rejected by a connection limit, closed by a rate limit, and closed
	// because the memory budget was exhausted.
	Refused, RateLimited, OutOfMemory uint64
}

type counters struct {
	frames, bytes, undelivered        atomic.Uint64
	refused, rateLimited, outOfMemory atomic.Uint64
}

// Stats returns the node's current gauges and counters.
func (s *Server) Stats() Stats {
	n := &s.counts
	stats := Stats{
		BufferedBytes: s.memory.Used(),
		RelayedFrames: n.frames.Load(), RelayedBytes: n.bytes.Load(), Undelivered: n.undelivered.Load(),
		Refused: n.refused.Load(), RateLimited: n.rateLimited.Load(), OutOfMemory: n.outOfMemory.Load(),
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.Nodes, stats.Players, stats.Challenges = s.lobby.Counts()
	stats.Sockets = len(s.clients)
	return stats
}

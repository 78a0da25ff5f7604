package engine

import "hotpotato/engine/chia"

// ID returns the hash of both hellos. It is zero until the peer's hello is in.
func (c *Channel) ID() chia.Hash {
	if c.endpoint.params == nil {
		return chia.Hash{}
	}
	return c.endpoint.params.puzzle.ID
}

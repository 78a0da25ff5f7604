package engine

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/wire"
)

// Protocol names the version that the channel was opened with.
func (c *Channel) Protocol() string { return c.endpoint.version.Name }

// HasGame reports whether the game with this name can be proposed. Until the peer's hello is in, that
// is true of each of our own.
func (c *Channel) HasGame(name string) bool { return c.games.catalog[name] != nil }

// HasFeature reports whether both hellos list this feature.
func (c *Channel) HasFeature(name string) bool {
	return c.endpoint.params != nil && slices.Contains(c.endpoint.params.sharedFeatures, name)
}

// FrameKeys returns the keys that seal each direction, once the peer's hello is in.
func (c *Channel) FrameKeys() (send, receive [32]byte, ok bool) {
	if c.endpoint.params == nil {
		return send, receive, false
	}
	return c.endpoint.params.frameKeys[c.setup.Config.Side], c.endpoint.params.frameKeys[c.setup.Config.Side.Other()], true
}

// Watch says what of the chain Observe needs.
func (c *Channel) Watch() chia.Watch { return c.planner.buildWatch() }

// FeeSchedule returns the fees as of the last snapshot, or the lowest before the first.
func (c *Channel) FeeSchedule() fees.Schedule { return c.planner.feeSchedule() }

// Proposals lists those that have not ended.
func (c *Channel) Proposals() []Proposal { return c.offChain.listProposals() }

// OpenProposals lists those that have not ended, and that we have neither accepted nor cancelled.
// Without the potato, an answer takes a round trip to end its proposal.
func (c *Channel) OpenProposals() []Proposal {
	return slices.DeleteFunc(c.Proposals(), func(p Proposal) bool {
		return c.offChain.isQueued(wire.Accept, p.ID) || c.offChain.isQueued(wire.Cancel, p.ID)
	})
}

// IsAccepting reports whether we have accepted a proposal that has yet to end.
func (c *Channel) IsAccepting() bool {
	return slices.ContainsFunc(c.offChain.Proposals, func(p Proposal) bool { return c.offChain.isQueued(wire.Accept, p.ID) })
}

// Games lists the live games.
func (c *Channel) Games() []Game {
	var games []Game
	for g := range c.offChain.unsettledGames {
		if g.isLive() {
			games = append(games, g.export())
		}
	}
	return games
}

// SignedPayment returns the wallet's payment of the buy-in, if the wallet has left it unpushed.
func (c *Channel) SignedPayment() *chia.SpendBundle {
	if c.opening.Payment == nil {
		return nil
	}
	return c.opening.Payment.Bundle
}

// findPendingPayment returns the request that the wallet has not answered, if one is still needed.
func (c *Channel) findPendingPayment() *PaymentRequest {
	if c.opening.Payment != nil || c.funder.localContribution() != nil || c.closing.isIrreversible() {
		return nil
	}
	return c.opening.Request
}

// Records is all that Restore needs, secrets included, in parts that change independently. They
// are consistent only after Flush.
func (c *Channel) Records() map[string][]byte {
	records := c.encodeRecords(c.finalRecords)
	// These two are most of the bytes, and would otherwise be encoded again at every update.
	if c.finalRecords == nil && c.opening.isComplete() {
		c.finalRecords = map[string][]byte{"setup": records["setup"], "opening": records["opening"]}
	}
	return records
}

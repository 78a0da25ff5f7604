// Package engine is the channel protocol as a pure state machine. Peer messages, snapshots of the
// chain, the player's requests and entropy go in; what to store, send, push and show comes out. It
// has no clock, goroutine or socket, so any run can be replayed from a seed.
//
// Everything that comes out of a [Channel] is in a [Ready]. After any number of inputs, its owner:
//
//	calls TakeReady, and answers the events with more inputs until there are none
//	calls Flush, which signs all of those inputs as one state
//	calls TakeReady, and stores the Records of its Output
//	calls MarkStored, and only then sends the rest of the Output
package engine

import (
	"cmp"
	"fmt"
	"io"

	"hotpotato/engine/dispute"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
)

// A Channel is one player's end of a state channel. It is not safe for concurrent use.
//
// It routes each input to its parts. A part's fields are all that it may use, and none sees the Channel.
type Channel struct {
	storedState

	endpoint  *endpoint
	games     gameFactory
	funder    *funder
	opener    *opener
	proposals *proposalBook
	updater   *updater
	closer    *closer
	planner   *planner
	out       *outputBuffer

	phase        Phase             // as of the last input
	needsFlush   bool              // there has been an input since Flush
	hasOutput    bool              // Flush has been called, and no Ready has had its Output
	searching    bool              // a GameSearch has been given out, and has not come back
	finalRecords map[string][]byte // those that can no longer change
}

// New starts a channel, whose keys derive from seed. Its first message is the hello. The channel id,
// the frame keys and the games' secrets depend on entropy, so they do not repeat when seed does.
func New(config Config, seed [32]byte, catalog referee.Catalog, entropy io.Reader) (*Channel, error) {
	version, err := protocol.Find(Protocol)
	if err != nil {
		return nil, err
	}
	return NewOfVersion(version, config, seed, catalog, entropy)
}

// NewOfVersion is New with another version than [Protocol], for tests of the older ones.
func NewOfVersion(version *protocol.Version, config Config, seed [32]byte, catalog referee.Catalog, entropy io.Reader) (*Channel, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	if err := config.Terms.CheckEnforceable(fees.NewSchedule(config.Network, 0).WithPuzzles(version.Puzzles)); err != nil {
		return nil, err
	}
	setup := setupRecord{Config: config, Seed: seed, Protocol: version.Name, Nonce: new([16]byte)}
	if _, err := io.ReadFull(entropy, setup.Nonce[:]); err != nil {
		return nil, fmt.Errorf("reading entropy for the hello's nonce: %w", err)
	}
	c, err := newChannel(version, storedState{setup: setup, offChain: newOffChainState(config)}, catalog, entropy)
	if err != nil {
		return nil, err
	}
	hello := c.endpoint.hello.Encode()
	if c.out.messages = [][]byte{hello}; !c.endpoint.isV1() {
		c.setup.Hello = hello
	}
	return c, nil
}

// Restore reconstructs a channel from its Records. It signs nothing until it has seen the chain.
// A channel of a version that this program lacks gives [protocol.ErrUnknownVersion].
func Restore(records map[string][]byte, catalog referee.Catalog, entropy io.Reader) (*Channel, error) {
	stored, err := decodeRecords(records)
	if err != nil {
		return nil, err
	}
	if err := stored.setup.Config.validate(); err != nil {
		return nil, fmt.Errorf("reading the channel's terms: %w", err)
	}
	version, err := protocol.Find(cmp.Or(stored.setup.Protocol, protocol.V1.Name))
	if err != nil {
		return nil, err
	}
	c, err := newChannel(version, stored, catalog, entropy)
	if err != nil {
		return nil, err
	}
	if c.setup.PeerHello == nil {
		c.offChain.games = nil // none can be derived without the peer's keys
		return c, nil
	}
	if err := c.setPeerHello(c.setup.PeerHello); err != nil {
		return nil, fmt.Errorf("reading the opponent's hello: %w", err)
	}
	for i, g := range c.offChain.games {
		if c.offChain.games[i], err = c.games.restoreGame(g); err != nil {
			return nil, fmt.Errorf("reading game %d: %w", g.ID, err)
		}
	}
	c.MarkStored()
	return c, nil
}

// newChannel connects the parts of a channel to its records.
func newChannel(version *protocol.Version, stored storedState, catalog referee.Catalog, entropy io.Reader) (*Channel, error) {
	endpoint, err := newEndpoint(version, stored.setup, catalog)
	if err != nil {
		return nil, err
	}
	c := &Channel{storedState: stored, endpoint: endpoint, out: &outputBuffer{}, needsFlush: true}
	opening, offChain, closing, out := &c.opening, &c.offChain, &c.closing, c.out
	c.games = gameFactory{endpoint: endpoint, catalog: endpoint.version.SelectGames(catalog)}
	c.funder = &funder{endpoint: endpoint, opening: opening, out: out}
	c.opener = &opener{endpoint: endpoint, opening: opening, offChain: offChain, funder: c.funder, out: out}
	c.proposals = &proposalBook{config: &endpoint.config, games: c.games, entropy: entropy, offChain: offChain, closing: closing, out: out}
	c.updater = &updater{endpoint: endpoint, offChain: offChain, proposals: c.proposals, out: out}
	c.closer = &closer{endpoint: endpoint, closing: closing, offChain: offChain, opening: opening, funder: c.funder, proposals: c.proposals, out: out}
	c.planner = &planner{
		endpoint: endpoint, opening: opening, offChain: offChain, closing: closing, out: out,
		funder: c.funder, opener: c.opener, closer: c.closer,
		defender: &defender{endpoint: endpoint, offChain: offChain, closing: closing, out: out},
		pusher:   &pusher{endpoint: endpoint, closing: closing, out: out},
		sweeper:  &sweeper{endpoint: endpoint, opening: opening, closing: closing, funder: c.funder, out: out},
	}
	c.phase = c.derivePhase()
	return c, nil
}

// setPeerHello derives what follows from the two hellos. With an error it changes nothing.
func (c *Channel) setPeerHello(hello []byte) error {
	params, err := c.endpoint.deriveParams(hello)
	if err != nil {
		return err
	}
	c.endpoint.params, c.setup.PeerHello = params, hello
	c.games.removeUnsharedGames()
	return nil
}

// MarkStored tells the channel that the Records of its latest Output are on disk.
func (c *Channel) MarkStored() {
	for i := range c.offChain.games {
		g := &c.offChain.games[i]
		g.storedDecisionCount = g.countDecisions()
	}
}

// finishInput ends every input.
func (c *Channel) finishInput() {
	c.needsFlush = true
	c.updatePhase(false)
}

// updatePhase reports an illegal change, and makes it all the same: the chain decides the phase, and
// the channel must go on defending whatever that shows.
func (c *Channel) updatePhase(isSnapshot bool) {
	phase := c.derivePhase()
	if err := checkPhaseChange(c.phase, phase, isSnapshot); err != nil {
		c.out.reportProblem(err)
	}
	c.phase = phase
}

func (c *Channel) derivePhase() Phase {
	opening, closing := &c.opening, &c.closing
	return phaseFacts{
		stage: closing.LastStatus.Stage, resolved: closing.LastStatus.Resolved, readyToClose: c.closer.isReadyToClose(),
		paymentRequested: opening.Request != nil, funded: opening.Funded,
		hasLocalContribution: c.funder.localContribution() != nil, hasPeerContribution: c.funder.peerContribution() != nil,
		closeAgreed: closing.isCloseAgreed(), forceCloseRequested: closing.ForceCloseRequested, channelCoinSpent: closing.ChannelCoinSpent,
	}.derivePhase()
}

// processInput does whatever the last input has made possible.
func (c *Channel) processInput() {
	if !c.canUpdateOffChain() {
		c.planner.replan()
	}
	c.applyPendingActions()
}

func (c *Channel) applyPendingActions() {
	if c.canUpdateOffChain() {
		c.updater.applyPendingActions()
	}
}

// canUpdateOffChain reports whether the state may still change off chain. After a restart it may not until
// the chain has been seen, since the channel may have been spent meanwhile.
func (c *Channel) canUpdateOffChain() bool {
	return c.planner.snapshot != nil && !c.planner.paused && c.closing.LastStatus.Stage == dispute.StageOpen && c.closing.canSignState()
}

// failAndReplan force-closes for a cause other than the player's request, and plans the spends.
func (c *Channel) failAndReplan(cause string) {
	if !c.closing.ForceCloseRequested && !c.closing.ChannelCoinSpent {
		c.closer.failChannel(cause)
		c.planner.replan()
	}
}

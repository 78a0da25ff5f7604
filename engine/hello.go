package engine

import (
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/engine/statekey"
	"hotpotato/engine/wire"
)

// setupRecord is the stored record that never changes once the peer's hello is in.
type setupRecord struct {
	Config    Config   `cbor:"1,keyasint"`
	Seed      [32]byte `cbor:"2,keyasint"`
	PeerHello []byte   `cbor:"3,keyasint,omitempty"`
	// Protocol is empty in a record from before versions were stored, which is of protocol.V1.
	Protocol string `cbor:"4,keyasint,omitempty"`
	// Nonce is nil in a record from before it was random, whose nonce derives from Seed.
	Nonce *[16]byte `cbor:"5,keyasint,omitempty"`
	// Hello is ours as it was sent, since the games that it lists can change with an upgrade. It is nil
	// in protocol.V1, whose hello follows from the other fields.
	Hello []byte `cbor:"6,keyasint,omitempty"`
}

func (s *setupRecord) helloNonce() [16]byte {
	if s.Nonce != nil {
		return *s.Nonce
	}
	derived := deriveSecret(s.Seed, "nonce")
	return [16]byte(derived[:])
}

// An endpoint is our end of a channel: its terms, its keys, and what follows from the two hellos. It
// never changes once it has the peer's hello.
type endpoint struct {
	config  Config
	version *protocol.Version
	keys    Keys
	hello   wire.Hello     // ours
	params  *channelParams // nil until both hellos are known
}

func newEndpoint(version *protocol.Version, setup setupRecord, catalog referee.Catalog) (_ *endpoint, err error) {
	e := &endpoint{config: setup.Config, version: version, keys: deriveKeys(setup.Seed, version)}
	if setup.Hello == nil {
		e.hello = e.buildHello(setup.helloNonce(), catalog)
	} else if e.hello, err = wire.DecodeHello(setup.Hello, version.Name); err != nil {
		return nil, fmt.Errorf("reading our own hello: %w", err)
	}
	return e, nil
}

// channelParams is everything that is derived from the two hellos.
type channelParams struct {
	puzzle    puzzles.Channel
	output    puzzles.Output
	peerState statekey.Verifier
	frameKeys [2][32]byte // by sending side
	// sharedGames and sharedFeatures are those that both hellos list.
	sharedGames    []wire.Game
	sharedFeatures []string
}

func (e *endpoint) isV1() bool { return e.version.Puzzles.IsV1() }

func (e *endpoint) buildHello(nonce [16]byte, catalog referee.Catalog) wire.Hello {
	config := e.config
	hello := wire.Hello{
		Protocol: e.version.Name,
		Network:  config.Network.Genesis,
		Terms:    wire.Terms(config.Terms),
		Side:     int(config.Side),
		SpendKey: e.keys.keyed.Key,
		StateKey: e.keys.State.Public(),
		FrameKey: [32]byte(e.keys.Frame.PublicKey().Bytes()),
		Payout:   config.PayoutPuzzleHash,
		Nonce:    nonce,
	}
	if e.isV1() {
		return hello
	}
	hello.TowerKey, hello.Features = e.keys.Tower.Public(), e.version.Features
	hashes := e.version.SelectGames(catalog).ValidatorHashes()
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		hello.Games = append(hello.Games, wire.Game{Name: name, ValidatorHash: hashes[name]})
	}
	return hello
}

func (e *endpoint) deriveParams(peerHello []byte) (*channelParams, error) {
	ours := e.hello
	theirs, err := wire.DecodeHello(peerHello, e.version.Name)
	if err != nil {
		return nil, err
	}
	if err := e.checkHello(ours, theirs); err != nil {
		return nil, err
	}
	var hellos [2]wire.Hello
	hellos[ours.Side], hellos[theirs.Side] = ours, theirs

	p := &channelParams{puzzle: buildChannelPuzzle(e.version.Puzzles, hellos)}
	p.output = p.puzzle.Output()
	p.sharedGames, p.sharedFeatures = intersect(ours.Games, theirs.Games), intersect(ours.Features, theirs.Features)
	if p.peerState, err = statekey.NewVerifier(theirs.StateKey); err != nil {
		return nil, fmt.Errorf("invalid state key: %w", err)
	}
	if p.frameKeys, err = deriveFrameKeys(e.keys.Frame, theirs.FrameKey, p.puzzle.ID); err != nil {
		return nil, fmt.Errorf("invalid frame key: %w", err)
	}
	return p, nil
}

func (e *endpoint) checkHello(ours, theirs wire.Hello) error {
	switch {
	case theirs.Network != ours.Network:
		return fmt.Errorf("network genesis is %v, expected %v", theirs.Network, ours.Network)
	case theirs.Terms != ours.Terms:
		return fmt.Errorf("terms are %+v, expected %+v", theirs.Terms, ours.Terms)
	case theirs.Side != 1-ours.Side:
		return fmt.Errorf("side is %d, expected %d", theirs.Side, 1-ours.Side)
	case theirs.SpendKey == ours.SpendKey || theirs.StateKey == ours.StateKey || theirs.FrameKey == ours.FrameKey:
		return errors.New("spend key, state key or frame key equals ours")
	case theirs.Payout == ours.Payout || theirs.Payout == e.keys.keyedHash:
		// Two equal outputs would make a state unspendable.
		return fmt.Errorf("payout puzzle hash %v is one of ours", theirs.Payout)
	}
	if err := theirs.SpendKey.Validate(); err != nil {
		return fmt.Errorf("invalid spend key: %w", err)
	}
	return e.checkHelloExtensions(theirs)
}

// checkHelloExtensions checks the fields that protocol.V1 lacks.
func (e *endpoint) checkHelloExtensions(theirs wire.Hello) error {
	switch {
	case e.isV1() && (theirs.TowerKey != chia.PublicKey{} || len(theirs.Games)+len(theirs.Features) > 0):
		return fmt.Errorf("a hello of %s has no tower key, games or features", e.version.Name)
	case e.isV1():
		return nil
	case theirs.TowerKey == e.hello.TowerKey || theirs.TowerKey == e.hello.SpendKey || theirs.SpendKey == e.hello.TowerKey:
		return errors.New("tower key or spend key is one of ours")
	}
	if err := theirs.TowerKey.Validate(); err != nil {
		return fmt.Errorf("invalid tower key: %w", err)
	}
	return nil
}

// intersect returns those of a that are in b.
func intersect[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return !slices.Contains(b, item) })
}

func buildChannelPuzzle(set *puzzles.Set, hellos [2]wire.Hello) puzzles.Channel {
	terms := hellos[Initiator].Terms
	puzzle := puzzles.Channel{
		Set:     set,
		ID:      clvm.List(clvm.Text("channel"), clvm.Atom(hellos[Initiator].Encode()), clvm.Atom(hellos[Receiver].Encode())).Hash(),
		Amount:  terms.Stakes[Initiator] + terms.Stakes[Receiver],
		Timeout: terms.UnrollTimeout,
	}
	for side, hello := range hellos {
		puzzle.Players[side] = puzzles.Player{SpendKey: hello.SpendKey, StateKey: hello.StateKey, TowerKey: hello.TowerKey, Payout: hello.Payout}
	}
	return puzzle
}

// deriveFrameKeys salts the keys with channelID, which covers both hellos' nonces.
func deriveFrameKeys(ours *ecdh.PrivateKey, theirs [32]byte, channelID chia.Hash) ([2][32]byte, error) {
	public, err := ecdh.X25519().NewPublicKey(theirs[:])
	if err != nil {
		return [2][32]byte{}, err
	}
	secret, err := ours.ECDH(public)
	if err != nil {
		return [2][32]byte{}, err
	}
	both, err := hkdf.Key(sha256.New, secret, channelID[:], "frames", 64)
	if err != nil {
		return [2][32]byte{}, err
	}
	return [2][32]byte{[32]byte(both[:32]), [32]byte(both[32:])}, nil
}

func (e *endpoint) peer() puzzles.Player { return e.params.puzzle.Players[e.config.Side.Other()] }

// isSignedByPeer reports whether signature is the peer's on this spend.
func (e *endpoint) isSignedByPeer(spend puzzles.Spend, signature chia.Signature) bool {
	return chia.Verify(signature, []chia.SignedMessage{{Key: e.peer().SpendKey, Message: spend.Message(e.config.Network)}})
}

func (e *endpoint) signSpend(spend puzzles.Spend) chia.SpendBundle {
	return spend.Sign(e.config.Network, e.keys.Spend)
}

func (e *endpoint) signAll(spends []puzzles.Spend) []chia.SpendBundle {
	signed := make([]chia.SpendBundle, len(spends))
	for i, spend := range spends {
		signed[i] = e.signSpend(spend)
	}
	return signed
}

// newSchedule returns the fees for the channel's puzzles, given the node's estimate in mojos per cost.
func (e *endpoint) newSchedule(estimatedRate float64) fees.Schedule {
	return fees.NewSchedule(e.config.Network, estimatedRate).WithPuzzles(e.version.Puzzles)
}

func (e *endpoint) costs() fees.Costs { return e.newSchedule(0).Costs() }

package table

import (
	"fmt"

	"hotpotato/engine/protocol"
	"hotpotato/session/api"
	"hotpotato/session/identity"
	"hotpotato/session/transport"
)

// Contacts is what a session knows of the player's identity, and of other people's.
type Contacts interface {
	// IdentitySeed returns nil if the player's key is unknown.
	IdentitySeed() *identity.Seed
	Classify(peer api.Person) api.Relation
	IsBlocked(peer api.Person) bool
}

// hasControlStream is false for protocol.V1, whose peers take any control message for a violation.
func (s *Session) hasControlStream() bool { return s.channel.Protocol() != protocol.V1.Name }

// sendMessage queues a message of the channel, after our identity proof if it is the first sealed one.
func (s *Session) sendMessage(message []byte) error {
	if s.IsRestored() {
		return nil
	}
	if s.transport.IsAfterHello() && s.hasControlStream() {
		if err := s.sendIdentity(); err != nil {
			return err
		}
	}
	return s.transport.Send(message)
}

func (s *Session) sendIdentity() error {
	seed := s.config.Contacts.IdentitySeed()
	if seed == nil {
		return fmt.Errorf("the identity key of session %s is unknown until the wallet is unlocked", s.ID)
	}
	return s.transport.Send(transport.EncodeControl(transport.ControlIdentity, seed.SignProof(s.channel.ID(), s.Side)))
}

// receiveMessage gives the channel nothing after the hello until the peer's identity is accepted. The
// channel asks for no payment before it has the next message, the peer's signature on state 0.
func (s *Session) receiveMessage(message []byte) {
	controlType, body, isControl := transport.ParseControl(message)
	switch {
	case !s.hasKeys || !s.hasControlStream() || s.Peer.Fingerprint != "" && !isControl:
		if err := s.channel.Receive(message); err != nil {
			s.effects.logf("refused the peer's message: %v", err)
		}
	case s.Peer.Fingerprint != "" || s.Cause != "": // an unknown control message, or an opening that has ended
	case controlType != transport.ControlIdentity:
		s.Abort("Your opponent did not prove their identity key. Nothing was paid.")
	default:
		s.receiveIdentity(body)
	}
}

func (s *Session) receiveIdentity(proof []byte) {
	fingerprint, err := identity.VerifyProof(proof, s.channel.ID(), s.Side.Other())
	if err != nil {
		s.Abort("the opponent broke the protocol: " + err.Error())
		return
	}
	peer := s.Peer
	peer.Fingerprint, s.effects.ProvenFingerprint = fingerprint, fingerprint
	switch {
	case s.ExpectedFingerprint != "" && s.ExpectedFingerprint != fingerprint:
		s.Abort(fmt.Sprintf("This is not the player whom you expected: their identity key is %s, not %s. Nothing was paid.",
			fingerprint, s.ExpectedFingerprint))
	case s.config.Contacts.IsBlocked(peer):
		s.Abort("You have blocked this player, under another id or alias. Nothing was paid.")
	default:
		setup := s.editSetup()
		setup.Peer, setup.PeerRelation = peer, s.config.Contacts.Classify(peer)
	}
}

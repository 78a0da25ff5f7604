package table_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/protocol"
	"hotpotato/session/api"
	"hotpotato/session/identity"
	"hotpotato/session/transport"
)

// A contactList is a table.Contacts that knows nobody.
type contactList struct{ seed identity.Seed }

func (c *contactList) IdentitySeed() *identity.Seed   { return &c.seed }
func (*contactList) Classify(api.Person) api.Relation { return api.RelationStranger }
func (*contactList) IsBlocked(api.Person) bool        { return false }

// selectProtocol makes new channels use version until the test ends. The test must not be parallel.
func selectProtocol(t *testing.T, version *protocol.Version) {
	previous := engine.Protocol
	t.Cleanup(func() { engine.Protocol = previous })
	engine.Protocol = version.Name
}

// exchangeHellos gives each session the other's hello, and leaves their sealed messages stored but unsent.
func (f *fixture) exchangeHellos() {
	aliceFrames, bobFrames := f.flush(f.alice), f.flush(f.bob)
	f.alice.Deliver("bob", bobFrames[0], f.now)
	f.bob.Deliver("alice", aliceFrames[0], f.now)
	f.flush(f.alice)
	f.flush(f.bob)
}

func TestIdentityIsTheFirstSealedMessageAfterVersion1(t *testing.T) {
	for _, version := range []*protocol.Version{protocol.V1, protocol.V2} {
		selectProtocol(t, version)
		f := newFixture(t)
		f.exchangeHellos()
		controlType, _, isControl := transport.ParseControl(f.bob.records.Transport["link/2"])
		require.Equal(t, version != protocol.V1, isControl && controlType == transport.ControlIdentity)

		f.restart(f.alice)
		f.restart(f.bob)
		f.farmUntil(func() bool { return f.alice.IsActive() && f.bob.IsActive() })
		require.Equal(t, version != protocol.V1, f.alice.Peer.Fingerprint == f.bob.config.Contacts.IdentitySeed().ComputeFingerprint())
	}
}

func TestOpeningFailsBeforeAnyPaymentWithoutAValidProof(t *testing.T) {
	selectProtocol(t, protocol.V2)
	for name, test := range map[string]struct {
		buildMessage func(f *fixture) []byte
		cause        string
	}{
		"omitted":   {func(f *fixture) []byte { return f.bob.records.Transport["link/3"] }, "did not prove their identity key"},
		"reflected": {func(f *fixture) []byte { return f.alice.records.Transport["link/2"] }, "invalid identity signature on side 1"},
		"truncated": {func(f *fixture) []byte { return slices.Clone(f.bob.records.Transport["link/2"][:50]) }, "has 48 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.exchangeHellos()
			f.bob.records.Transport["link/2"] = test.buildMessage(f)
			f.restart(f.bob)
			f.farmUntil(func() bool { return f.alice.Status.Phase == engine.Failed })
			require.Contains(t, f.alice.Cause, test.cause)
			require.Empty(t, f.alice.Peer.Fingerprint)
			require.Nil(t, f.alice.SignedPayment())
		})
	}
}

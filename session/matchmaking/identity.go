package matchmaking

import (
	"cmp"

	"hotpotato/session/api"
	"hotpotato/session/identity"
)

// IdentifyPlayer returns a player of the hub, with the key that their id last proved, if any.
func (c Conditions) IdentifyPlayer(playerID, alias string) api.Person {
	return api.Person{ID: playerID, Alias: alias, Fingerprint: c.Contacts.FindFingerprint(playerID)}
}

// IsBlocked reports whether the player has blocked peerID, or the key that it last proved.
func (c Conditions) IsBlocked(peerID string) bool {
	return c.Contacts.IsBlocked(c.IdentifyPlayer(peerID, ""), c.Settings.Blocked)
}

// identifyPeer returns a peer with the key that a session with them must prove: that of the player's
// consent, or else that of the contact whom they are shown as.
func (m *Matchmaker) identifyPeer(peerID, alias string) api.Person {
	peer := m.config.GetConditions().IdentifyPlayer(peerID, alias)
	if rematch := m.findRematch(peerID); rematch != nil {
		peer.Fingerprint = cmp.Or(rematch.Peer.Fingerprint, peer.Fingerprint)
	}
	for _, consent := range []*Consent{m.Sent, m.Accepted} {
		if consent.isWith(peerID) {
			peer.Fingerprint = cmp.Or(consent.Peer.Fingerprint, peer.Fingerprint)
		}
	}
	return peer
}

// identifyConsentPeer is identifyPeer for an action, whose fingerprint takes precedence unless it is empty.
func (m *Matchmaker) identifyConsentPeer(peerID, alias, fingerprint string) (api.Person, error) {
	if fingerprint != "" && !identity.IsFingerprint(fingerprint) {
		return api.Person{}, api.RefuseField("fingerprint", "the fingerprint %.40q is not 32 lowercase hexadecimal digits: copy the whole invitation", fingerprint)
	}
	peer := m.identifyPeer(peerID, alias)
	peer.Fingerprint = cmp.Or(fingerprint, peer.Fingerprint)
	return peer, nil
}

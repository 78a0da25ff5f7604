package session

import (
	"hotpotato/engine/chia"
	"hotpotato/session/keyring"
	"hotpotato/session/table"
)

// keyUsage is what a profile stores about the use of its recovery key. It holds no secret.
type keyUsage struct {
	// ScanSerial counts the requests for a recovery scan. Each applies to every network.
	ScanSerial uint32 `cbor:"1,keyasint,omitempty"`
	// Networks is keyed by genesis challenge.
	Networks map[chia.Hash]*networkUsage `cbor:"2,keyasint,omitempty"`
}

type networkUsage struct {
	// UsedIndexes have had a payment request, or have had a coin on chain.
	UsedIndexes keyring.IndexSet `cbor:"1,keyasint"`
	// ScannedSerial is the ScanSerial of the last scan that left nothing to sweep.
	ScannedSerial uint32 `cbor:"2,keyasint,omitempty"`
}

// getNetworkUsage returns the usage on network for reading.
func (k *keyStore) getNetworkUsage(network chia.Network) *networkUsage {
	if usage := k.usage.Networks[network.Genesis]; usage != nil {
		return usage
	}
	return &networkUsage{}
}

// editNetworkUsage returns the usage on network for changing. It will be stored again.
func (k *keyStore) editNetworkUsage(network chia.Network) *networkUsage {
	usage := k.getNetworkUsage(network)
	if k.editUsage().Networks == nil {
		k.usage.Networks = map[chia.Hash]*networkUsage{}
	}
	k.usage.Networks[network.Genesis] = usage
	return usage
}

// requestScan makes a recovery scan due on every network.
func (k *keyStore) requestScan() {
	k.editUsage().ScanSerial++
	k.views.invalidate()
}

// resetUsage forgets the usage of a key that has been replaced by one whose past is unknown.
func (k *keyStore) resetUsage() {
	k.editUsage().Networks, k.isNewKey = nil, false
	k.requestScan()
}

// updateSeedIndex marks the session's index as used once money could reach its key: in the same
// commit as the payment request, or as a funding contribution made from a coin that was already there.
func (d *driver) updateSeedIndex() {
	if s := d.session; d.hasUnusedSeed() && (s.PendingPayment() != nil || s.Status.ChannelCoin != chia.Hash{}) {
		d.keys.editNetworkUsage(s.Network).UsedIndexes.Add(*s.SeedIndex)
	}
}

// hasUnusedSeed reports whether a later session may be given the seed of this one.
func (d *driver) hasUnusedSeed() bool {
	s := d.session
	return s.SeedIndex != nil && !s.Revived && !d.keys.getNetworkUsage(s.Network).UsedIndexes.Contains(*s.SeedIndex)
}

// archive stores a finished session, unless its seed is unused. Such a session has no money, and its
// seed is that of a future session, which the passphrase must protect.
func (d *driver) archive(archived *table.Archived) {
	if !d.hasUnusedSeed() {
		d.committer.archiveSession(archived)
		return
	}
	d.committer.deleteSessionKeys(d.session.ID)
	d.keys.needsScrub = d.keys.record.HasPassphrase()
}

// listLiveIndexes returns the seed indexes of the sessions on network that are not archived.
func (r *registry) listLiveIndexes(network chia.Network) map[uint32]bool {
	indexes := map[uint32]bool{}
	for _, d := range r.drivers {
		if s := d.session; s.SeedIndex != nil && !s.IsArchived() && s.Network.Genesis == network.Genesis {
			indexes[*s.SeedIndex] = true
		}
	}
	return indexes
}

package failover

import (
	"hotpotato/chain"
	"hotpotato/engine/chia"
)

var _ chain.NetworkPinner = (*Source)(nil)

// PinNetwork implements [chain.NetworkPinner]. It is [Source.SetExpectedNetwork] with no health reports.
func (s *Source) PinNetwork(network chia.Network) { s.SetExpectedNetwork(network, func([]Health) {}) }

package chain

import "hotpotato/engine/chia"

// NetworkPinner is a Source whose members may be on different networks.
type NetworkPinner interface {
	// PinNetwork excludes every member that is not on network. It may block on a call in progress.
	PinNetwork(network chia.Network)
}

// PinNetwork calls [NetworkPinner.PinNetwork] if source has it.
func PinNetwork(source Source, network chia.Network) {
	if pinner, ok := source.(NetworkPinner); ok {
		pinner.PinNetwork(network)
	}
}

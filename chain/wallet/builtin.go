package wallet

import (
	"context"
	"fmt"

	"hotpotato/chain"
	"hotpotato/engine/chia"
)

// A SeedSource gives the seed of a wallet's spending key.
type SeedSource func() ([32]byte, error)

// Builtin is the player's own [Keyed] wallet, on any network. It also lists its transfers, and withdraws.
type Builtin struct {
	*Keyed
	transfers transferReader
}

// NewBuiltin returns the wallet of publicKey. While getSeed fails it is watch-only, and its payments
// fail with [ErrLocked].
func NewBuiltin(publicKey chia.PublicKey, getSeed SeedSource, source chain.Source) *Builtin {
	w := &Builtin{}
	w.Keyed = newKeyed(publicKey, func() (chia.SecretKey, error) {
		seed, err := getSeed()
		if err != nil {
			return chia.SecretKey{}, ErrLocked
		}
		return w.deriveKey(seed)
	}, source)
	w.readNetwork, w.readsHistory = w.readVerifiedNetwork, true
	w.transfers = transferReader{source: source, puzzleHash: w.puzzleHash}
	return w
}

// readVerifiedNetwork refuses a network that has a public one's signing data under another identity. The
// wallet has one key, so a payment of what looks like test money would be valid on that public network.
func (w *Builtin) readVerifiedNetwork(ctx context.Context) (chia.Network, error) {
	network, err := w.source.Network(ctx)
	for _, public := range []chia.Network{chia.Mainnet, chia.Testnet11} {
		if err == nil && network.AggSigData == public.AggSigData && network != public {
			return chia.Network{}, fmt.Errorf("the chain source calls its network %s, but gives the signing data of %s", network.Name, public.Name)
		}
	}
	return network, err
}

func (w *Builtin) deriveKey(seed [32]byte) (chia.SecretKey, error) {
	key := chia.NewSecretKey(seed)
	if key.Public() != w.puzzle.Key {
		return chia.SecretKey{}, fmt.Errorf("the spending key is not that of puzzle hash %s", w.puzzleHash)
	}
	return key, nil
}

package keyring_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/engine/puzzles"
	"hotpotato/session/keyring"
)

// The manual's values were computed from its own definitions, with Python's hmac and chia_rs.
func TestDerivationsMatchTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/recovery.md")
	require.NoError(t, err)
	key, err := keyring.ParseRecoveryKey("hpkey1qqqsyqcyq5rqwzqfpg9scrgwpugpzysnzs23v9ccrydpk8qarc0setkrwv")
	require.NoError(t, err)
	profileSecret, walletSeed, walletKey := key.DeriveProfileSecret(), key.DeriveWalletSeed(), key.DeriveWalletPublicKey()
	identitySeed := key.DeriveIdentitySeed()
	walletPuzzleHash, sessionSeed := puzzles.Keyed{Key: walletKey}.Hash(), key.DeriveSessionSeed(chia.Mainnet.Genesis, 1)

	for _, version := range protocol.Versions {
		spendKey, sessionPuzzleHash := engine.DeriveSpendKey(sessionSeed, version)
		sessionKey := spendKey.Public()
		for name, value := range map[string]string{
			"Recovery key":        key.Reveal(),
			"Profile secret":      hex.EncodeToString(profileSecret[:]),
			"Identity seed":       hex.EncodeToString(identitySeed[:]),
			"Wallet seed":         hex.EncodeToString(walletSeed[:]),
			"Wallet public key":   hex.EncodeToString(walletKey[:]),
			"Wallet puzzle hash":  walletPuzzleHash.String(),
			"Wallet address":      chia.Mainnet.Address(walletPuzzleHash),
			"Session seed":        hex.EncodeToString(sessionSeed[:]),
			"Session public key":  hex.EncodeToString(sessionKey[:]),
			"Session puzzle hash": sessionPuzzleHash.String(),
		} {
			require.Contains(t, string(manual), fmt.Sprintf("| %s | `%s` |", name, value), version.Name)
		}
	}
}

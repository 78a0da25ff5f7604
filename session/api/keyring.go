package api

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"hotpotato/engine/chia"
)

// The values of [ActionError.Field] that concern the keyring.
const (
	// PassphraseField says that the wallet's current passphrase is needed, or was wrong. If the action
	// has no such field, send [UnlockWallet] and repeat the action.
	PassphraseField    = "passphrase"
	NewPassphraseField = "new_passphrase"
	RecoveryKeyField   = "recovery_key"
	GroupsField        = "groups"
)

// NeedsPassphrase reports whether err refuses an action for a missing or wrong passphrase.
func NeedsPassphrase(err error) bool {
	refusal, ok := errors.AsType[*ActionError](err)
	return ok && refusal.Field == PassphraseField
}

// A Secret is a passphrase or a recovery key. It is read from JSON as a string, and is written as
// "(secret)" by fmt and JSON. Convert it to a string to use it.
type Secret string

// Format implements [fmt.Formatter] without revealing s.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(secret)") }

// MarshalJSON implements json.Marshaler without revealing s.
func (Secret) MarshalJSON() ([]byte, error) { return []byte(`"(secret)"`), nil }

// Keyring is the state of the profile's recovery key. It always exists, and holds no secret.
type Keyring struct {
	// WalletCreated follows CreateWallet or RestoreWallet. The built-in wallet has no address until Confirmed.
	WalletCreated bool `json:"wallet_created"`
	Confirmed     bool `json:"confirmed"`
	// ConfirmGroups numbers the groups that ConfirmRecoveryKey needs. The key's prefix is group 1.
	ConfirmGroups []int `json:"confirm_groups,omitempty"`
	HasPassphrase bool  `json:"has_passphrase"`
	// Unlocked says that a buy-in needs no passphrase in this run. It is always true without one.
	Unlocked bool `json:"unlocked"`
	// Scan is the pending or latest recovery scan on the wallet's network. It is nil if there is none.
	Scan *RecoveryScan `json:"scan,omitempty"`
}

// Key implements Object.
func (Keyring) Key() Key { return Key{Kind: KindKeyring} }

// ScanState is the progress of a [RecoveryScan].
type ScanState string

// The states, in order.
const (
	ScanWaiting   ScanState = "waiting" // for a chain source, or for the passphrase
	ScanSearching ScanState = "searching"
	ScanSweeping  ScanState = "sweeping" // until the sweeps have confirmed
	ScanDone      ScanState = "done"
)

// RecoveryScan reports the search for money under the session keys that derive from the recovery key.
type RecoveryScan struct {
	State ScanState `json:"state"`
	// Summary puts the other fields into sentences.
	Summary string `json:"summary"`
	// IndexCount counts the session indexes checked, and SessionCount those that the chain shows as used.
	IndexCount   int `json:"indexes"`
	SessionCount int `json:"sessions"`
	// Sweeping is on its way to the wallet, and Swept has arrived in this run. Both are before fees.
	Sweeping chia.Mojos `json:"sweeping,string"`
	Swept    chia.Mojos `json:"swept,string"`
	// Unfinished is left in the fee reserves of UnfinishedCount channels that have not ended on chain.
	Unfinished      chia.Mojos `json:"unfinished,string"`
	UnfinishedCount int        `json:"unfinished_channels"`
	// InUse is left at the keys of this profile's own live sessions, which return it themselves.
	InUse chia.Mojos `json:"in_use,string"`
	// Problem is the last error. The scan retries by itself.
	Problem string `json:"problem,omitempty"`
}

// CreateWallet creates the built-in wallet from the profile's recovery key. It needs either
// NewPassphrase or NoPassphrase. [Player.RevealRecoveryKey] and ConfirmRecoveryKey follow.
type CreateWallet struct {
	NewPassphrase Secret `json:"new_passphrase,omitempty"`
	NoPassphrase  bool   `json:"no_passphrase,omitempty"`
}

// ConfirmRecoveryKey shows that the player has a copy of the key. Groups are those that
// [Keyring.ConfirmGroups] numbers, in that order.
type ConfirmRecoveryKey struct {
	Groups []Secret `json:"groups"`
}

// RestoreWallet creates and confirms the built-in wallet of RecoveryKey, and starts a recovery scan. It
// is refused if the profile has another confirmed wallet, or an unfinished session. With the key of the
// profile's own wallet it replaces a forgotten passphrase. It needs either NewPassphrase or NoPassphrase.
type RestoreWallet struct {
	RecoveryKey   Secret `json:"recovery_key"`
	NewPassphrase Secret `json:"new_passphrase,omitempty"`
	NoPassphrase  bool   `json:"no_passphrase,omitempty"`
}

// UnlockWallet allows buy-ins until the player stops.
type UnlockWallet struct {
	Passphrase Secret `json:"passphrase"`
}

// ChangePassphrase sets, changes or removes the passphrase. Passphrase is the current one, if there is
// one. It needs either NewPassphrase or NoPassphrase.
type ChangePassphrase struct {
	Passphrase    Secret `json:"passphrase,omitempty"`
	NewPassphrase Secret `json:"new_passphrase,omitempty"`
	NoPassphrase  bool   `json:"no_passphrase,omitempty"`
}

func (CreateWallet) action()       {}
func (ConfirmRecoveryKey) action() {}
func (RestoreWallet) action()      {}
func (UnlockWallet) action()       {}
func (ChangePassphrase) action()   {}

// NewConfirmation returns the action that confirms recoveryKey, as [Player.RevealRecoveryKey] gave
// it. It is for a program that hands the key on, and has no player to type it back.
func (k Keyring) NewConfirmation(recoveryKey Secret) (action ConfirmRecoveryKey) {
	for index, group := range strings.Split(string(recoveryKey), "-") {
		if slices.Contains(k.ConfirmGroups, index+1) {
			action.Groups = append(action.Groups, Secret(group))
		}
	}
	return action
}

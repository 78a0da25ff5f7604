package keyring_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/session/keyring"
)

const passphrase = "correct horse"

func newKey(t testing.TB, fill byte) keyring.RecoveryKey {
	key, err := keyring.GenerateRecoveryKey(bytes.NewReader(bytes.Repeat([]byte{fill}, 32)))
	require.NoError(t, err)
	return key
}

func newSealedRecord(t *testing.T, key keyring.RecoveryKey) keyring.Record {
	record, err := keyring.NewWalletRecord(key, passphrase, keyring.MinKDFParams())
	require.NoError(t, err)
	return record
}

func TestParseAcceptsCaseAndSeparators(t *testing.T) {
	key := newKey(t, 7)
	text := key.Reveal()
	require.Regexp(t, `^hpkey1(-\w{6}){9}-\w{4}$`, text)
	variants := []string{strings.ToUpper(text), strings.ToUpper(text[:20]) + text[20:], "\ufeff " + text + "\n", `"` + text + `".`}
	for _, separator := range []string{"-", "", " ", "\r\n", " \u2013 ", "\u00a0", ", ", "."} {
		variants = append(variants, strings.ReplaceAll(text, "-", separator))
	}
	for _, variant := range variants {
		parsed, err := keyring.ParseRecoveryKey(variant)
		require.NoError(t, err, variant)
		require.Equal(t, key, parsed)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	text := newKey(t, 7).Reveal()
	for input, expected := range map[string]error{
		"":                                   keyring.ErrWrongPrefix,
		text[7:]:                             keyring.ErrWrongPrefix,
		text[:len(text)-1]:                   keyring.ErrWrongLength,
		text + "q":                           keyring.ErrWrongLength,
		text[:15] + "o" + text[16:]:          keyring.ErrTypo,
		chia.Mainnet.Address(chia.Hash{1}):   keyring.ErrChiaAddress,
		chia.Testnet11.Address(chia.Hash{1}): keyring.ErrChiaAddress,
		strings.Repeat("abandon ", 12):       keyring.ErrMnemonicPhrase,
		strings.Repeat("1. Zebra,\n", 24):    keyring.ErrMnemonicPhrase,
	} {
		_, err := keyring.ParseRecoveryKey(input)
		require.ErrorIs(t, err, expected, input)
		for _, part := range append(strings.Split(text, "-")[1:], "abandon", "Zebra") {
			require.NotContains(t, err.Error(), part)
		}
	}
	_, err := keyring.ParseRecoveryKey(text[:15] + "o" + text[16:])
	require.ErrorContains(t, err, "group 3")
}

func TestParseDetectsEverySubstitution(t *testing.T) {
	text := strings.ReplaceAll(newKey(t, 7).Reveal(), "-", "")
	for index := len("hpkey1"); index < len(text); index++ {
		for _, character := range "0123456789abcdefghijklmnopqrstuvwxyz" {
			if mistyped := text[:index] + string(character) + text[index+1:]; mistyped != text {
				_, err := keyring.ParseRecoveryKey(mistyped)
				require.ErrorIs(t, err, keyring.ErrTypo)
			}
		}
	}
}

func FuzzParseRecoveryKey(f *testing.F) {
	f.Add(newKey(f, 7).Reveal())
	f.Add(strings.Repeat("abandon ", 12))
	f.Add("hpkey1\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := keyring.ParseRecoveryKey(text); err == nil {
			parsed, err := keyring.ParseRecoveryKey(key.Reveal())
			require.NoError(t, err)
			require.Equal(t, key, parsed)
		}
	})
}

func TestMatchesGroup(t *testing.T) {
	key := newKey(t, 7)
	groups := strings.Split(key.Reveal(), keyring.GroupSeparator)
	require.True(t, key.MatchesGroup(3, " "+strings.ToUpper(groups[2])))
	for _, number := range []int{0, 2, 12} {
		require.False(t, key.MatchesGroup(number, groups[2]))
	}
}

func TestDerivedSeedsAreDistinct(t *testing.T) {
	seeds := map[keyring.Seed]bool{}
	for _, key := range []keyring.RecoveryKey{newKey(t, 1), newKey(t, 2)} {
		seeds[key.DeriveWalletSeed()], seeds[key.DeriveProfileSecret()] = true, true
		for index := range uint32(2) {
			seeds[key.DeriveSessionSeed(chia.Mainnet.Genesis, index)] = true
			seeds[key.DeriveSessionSeed(chia.Testnet11.Genesis, index)] = true
		}
	}
	require.Len(t, seeds, 12)
}

func TestSealedRecordOpensOnlyWithItsPassphrase(t *testing.T) {
	key := newKey(t, 7)
	encoded, err := cbor.Marshal(newSealedRecord(t, key))
	require.NoError(t, err)
	require.False(t, bytes.Contains(encoded, bytes.Repeat([]byte{7}, 8)))
	var record keyring.Record
	require.NoError(t, cbor.Unmarshal(encoded, &record))
	require.NoError(t, record.Validate())

	opened, err := record.Open(passphrase)
	require.NoError(t, err)
	require.Equal(t, key, opened)
	_, err = record.Open("")
	require.ErrorIs(t, err, keyring.ErrLocked)
	_, err = record.Open(strings.ToUpper(passphrase))
	require.ErrorIs(t, err, keyring.ErrWrongPassphrase)
}

func TestPassphraseIsNormalized(t *testing.T) {
	sealed, err := newKey(t, 7).Seal("caf\u00e9 au lait", keyring.MinKDFParams())
	require.NoError(t, err)
	for _, variant := range []string{"cafe\u0301 au lait", " caf\u00e9 au lait ", "caf\u00e9 au lait\r\n"} {
		_, err = sealed.Open(variant)
		require.NoError(t, err, "%q", variant)
	}
	_, err = sealed.Open("caf\u00e9 aulait")
	require.ErrorIs(t, err, keyring.ErrWrongPassphrase)
	_, err = newKey(t, 7).Seal(strings.Repeat(" ", keyring.MinPassphraseLength), keyring.MinKDFParams())
	require.ErrorIs(t, err, keyring.ErrShortPassphrase)
	_, err = newKey(t, 7).Seal(strings.Repeat("e\u0301", keyring.MinPassphraseLength-1), keyring.MinKDFParams())
	require.ErrorIs(t, err, keyring.ErrShortPassphrase)
}

func TestStoredKDFParamsAreBounded(t *testing.T) {
	for _, params := range []keyring.KDFParams{
		{PassCount: 0, MemoryKiB: 8, LaneCount: 1},
		{PassCount: 1 << 30, MemoryKiB: 8, LaneCount: 1},
		{PassCount: 1, MemoryKiB: 1 << 31, LaneCount: 1},
		{PassCount: 1, MemoryKiB: 8, LaneCount: 0},
	} {
		record := newSealedRecord(t, newKey(t, 7))
		record.SealedKey.Params = params
		require.ErrorContains(t, record.Validate(), "out of range")
		_, err := record.Open(passphrase)
		require.ErrorContains(t, err, "out of range")
	}
}

func TestKeyringGivesOnlyWhatItsStateAllows(t *testing.T) {
	key := newKey(t, 7)
	keys := keyring.New(keyring.NewRecord(key))
	_, err := keys.PublicKey()
	require.ErrorIs(t, err, keyring.ErrNoWallet)

	record := newSealedRecord(t, key)
	keys.Update(record, nil)
	_, err = keys.PublicKey()
	require.ErrorIs(t, err, keyring.ErrUnconfirmed)

	record.Confirmed = true
	keys.Update(record, nil)
	<-keys.Ready()
	publicKey, err := keys.PublicKey()
	require.NoError(t, err)
	seed, err := keys.OpenSpendingSeed(passphrase)
	require.NoError(t, err)
	require.Equal(t, publicKey, chia.NewSecretKey(seed).Public())
	_, err = keys.SpendingSeed()
	require.ErrorIs(t, err, keyring.ErrLocked)

	keys.Update(record, &key)
	unlockedSeed, err := keys.SpendingSeed()
	require.NoError(t, err)
	require.Equal(t, seed, unlockedSeed)
	_, err = keys.OpenSpendingSeed("another passphrase")
	require.ErrorIs(t, err, keyring.ErrWrongPassphrase)
}

func TestSecretsAreRedacted(t *testing.T) {
	key := newKey(t, 7)
	record := keyring.NewRecord(key)
	for _, value := range []any{key, &key, key.DeriveWalletSeed(), record, newSealedRecord(t, key).SealedKey, keyring.New(record)} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x", "%d"} {
			require.Equal(t, "(secret)", fmt.Sprintf(verb, value))
		}
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		require.JSONEq(t, `"(secret)"`, string(encoded))
	}
}

package session_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcutil/bech32"
	"github.com/stretchr/testify/require"

	"hotpotato/engine"
	"hotpotato/session"
	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/store"
)

const testPassphrase api.Secret = "correct horse"

// newKeyOptions returns the options of a profile on disk, with a cheap passphrase.
func newKeyOptions(t testing.TB) session.Options {
	return session.Options{Dir: t.TempDir(), KDFParams: keyring.MinKDFParams()}
}

func (s *testPlayer) getKeyring() api.Keyring { return api.Current[api.Keyring](s) }

func (s *testPlayer) revealKey(passphrase api.Secret) api.Secret {
	s.t.Helper()
	key, err := s.RevealRecoveryKey(s.ctx, passphrase)
	require.NoError(s.t, err)
	return key
}

// createWallet creates and confirms the built-in wallet, and returns its recovery key.
func (s *testPlayer) createWallet(passphrase api.Secret) api.Secret {
	s.t.Helper()
	s.do(api.CreateWallet{NewPassphrase: passphrase, NoPassphrase: passphrase == ""})
	key := s.revealKey(passphrase)
	s.do(s.getKeyring().NewConfirmation(key))
	return key
}

func decodeKeyBytes(t *testing.T, key api.Secret) []byte {
	_, digits, _, err := bech32.DecodeGeneric(strings.ReplaceAll(string(key), "-", ""))
	require.NoError(t, err)
	decoded, err := bech32.ConvertBits(digits, 5, 8, false)
	require.NoError(t, err)
	return decoded
}

// findFilesContaining returns the files under dir that contain any of secrets.
func findFilesContaining(t *testing.T, dir string, secrets ...[]byte) (paths []string) {
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, secret := range secrets {
			if bytes.Contains(content, secret) {
				paths = append(paths, path)
			}
		}
		return err
	}))
	return paths
}

func TestWalletIsCreatedThenConfirmed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a := w.openPlayer("Ann", newKeyOptions(t))
		require.Equal(t, api.Keyring{Unlocked: true}, a.getKeyring())
		_, err := a.RevealRecoveryKey(w.ctx, "")
		require.ErrorContains(t, err, "not been created")
		requireField(t, api.NewPassphraseField, a.try(api.CreateWallet{}))
		requireField(t, api.NewPassphraseField, a.try(api.CreateWallet{NewPassphrase: "short"}))
		requireField(t, api.NewPassphraseField, a.try(api.CreateWallet{NewPassphrase: testPassphrase, NoPassphrase: true}))
		a.do(api.CreateWallet{NewPassphrase: testPassphrase})
		require.ErrorContains(t, a.try(api.CreateWallet{NoPassphrase: true}), "already has")

		key := a.revealKey(testPassphrase)
		for _, wrong := range []api.Secret{"", "incorrect horse"} {
			_, err := a.RevealRecoveryKey(w.ctx, wrong)
			require.True(t, api.NeedsPassphrase(err))
		}
		confirmation := a.getKeyring().NewConfirmation(key)
		requireField(t, api.GroupsField, a.try(api.ConfirmRecoveryKey{}))
		requireField(t, api.GroupsField, a.try(api.ConfirmRecoveryKey{Groups: []api.Secret{confirmation.Groups[0], confirmation.Groups[1], "qqqqqq"}}))
		require.False(t, a.getKeyring().Confirmed)
		published, err := json.Marshal([]any{listObjects[api.Keyring](a), listObjects[api.LogLine](a), listObjects[api.Notice](a), confirmation})
		require.NoError(t, err)
		require.NotContains(t, string(published), string(confirmation.Groups[0]))

		a.restart()
		require.True(t, api.NeedsPassphrase(a.try(confirmation)))
		a.do(api.UnlockWallet{Passphrase: testPassphrase})
		a.do(confirmation)
		require.Equal(t, api.Keyring{WalletCreated: true, Confirmed: true, HasPassphrase: true, Unlocked: true}, a.getKeyring())
		a.do(api.StartOver{})
		require.Equal(t, key, a.revealKey(testPassphrase))
	})
}

func TestLockedPlayerGuardsButCannotBuyIn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		a.createWallet(testPassphrase)
		a.restart()
		a.awaitFree()
		require.False(t, a.getKeyring().Unlocked)
		require.True(t, api.NeedsPassphrase(a.try(api.SendChallenge{Player: b.id, Terms: api.SessionTerms{MyBuyIn: buyIn}})))

		b.challenge(a, api.SessionTerms{MyBuyIn: buyIn}, nil)
		acceptance := api.AnswerChallenge{ID: a.awaitIncomingChallenge().ID, Accept: true}
		require.True(t, api.NeedsPassphrase(a.try(acceptance)))
		require.True(t, api.NeedsPassphrase(a.try(api.UnlockWallet{Passphrase: "incorrect horse"})))
		require.Empty(t, listObjects[api.Dashboard](a))
		a.do(api.UnlockWallet{Passphrase: testPassphrase})
		a.do(acceptance)
		a.awaitPhase(engine.Active)
		b.awaitPhase(engine.Active)

		a.restart()
		b.do(api.Press{Session: b.awaitSessionID(), Button: api.GoOnChain, Confirmed: true})
		requireBothSettled(a, b, engine.ResolvedUnrolled, 0)
		require.False(t, a.getKeyring().Unlocked)
	})
}

func TestPassphraseLeavesNoPlainKeyOnDisk(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.join("Ann", newKeyOptions(t)), w.join("Bob", session.Options{})
		key := a.createWallet("")
		openSession(a, b, nil)
		keepDealing(a, b, 2)
		secret := decodeKeyBytes(t, key)
		require.NotEmpty(t, findFilesContaining(t, a.options.Dir, secret))

		a.do(api.ChangePassphrase{NewPassphrase: testPassphrase})
		require.Empty(t, findFilesContaining(t, a.options.Dir, secret, []byte(testPassphrase)))
		a.do(api.SetAlias{Alias: "Anne"})
		require.Empty(t, listObjects[api.Notice](a), "the truncated log must not count as an overwrite")

		require.True(t, api.NeedsPassphrase(a.try(api.ChangePassphrase{NoPassphrase: true})))
		a.do(api.ChangePassphrase{Passphrase: testPassphrase, NewPassphrase: "battery staple"})
		a.restart()
		require.True(t, api.NeedsPassphrase(a.try(api.UnlockWallet{Passphrase: testPassphrase})))
		require.Equal(t, key, a.revealKey("battery staple"))
	})
}

func TestRestoreReplacesOnlyAnUnusedKey(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		original := w.join("Ann", newKeyOptions(t))
		key := original.createWallet(testPassphrase)
		original.do(api.RestoreWallet{RecoveryKey: key, NewPassphrase: "battery staple"})
		require.Equal(t, key, original.revealKey("battery staple"), "the key replaces a forgotten passphrase")
		require.NoError(t, original.Close())
		restore := api.RestoreWallet{RecoveryKey: api.Secret(strings.ToUpper(string(key))), NoPassphrase: true}

		restored := w.openPlayer("Ann", newKeyOptions(t))
		requireField(t, api.RecoveryKeyField, restored.try(api.RestoreWallet{RecoveryKey: key[1:], NoPassphrase: true}))
		restored.do(restore)
		require.True(t, restored.getKeyring().Confirmed)
		restored.connect("Ann")
		require.Equal(t, original.id, restored.id, "a new profile takes the key's identity")

		b := w.join("Bob", newKeyOptions(t))
		openSession(restored, b, nil)
		require.ErrorContains(t, b.try(restore), "not finished")
		otherKey := b.createWallet("")
		require.ErrorContains(t, b.try(restore), "new profile directory")
		require.Equal(t, otherKey, b.revealKey(""))

		c := w.join("Cy", newKeyOptions(t))
		address := await[api.Wallet](c, nil).Address
		c.do(api.RestoreWallet{RecoveryKey: otherKey, NoPassphrase: true})
		c.restart()
		require.Equal(t, c.id, c.awaitFree().Me.ID, "a used profile keeps its identity")
		require.Equal(t, address, await[api.Wallet](c, nil).Address)
	})
}

func TestRestoreReplacesAnUnconfirmedWallet(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		key := w.openPlayer("Original", newKeyOptions(t)).createWallet("")
		a := w.openPlayer("Ann", newKeyOptions(t))
		a.do(api.CreateWallet{NewPassphrase: "created by mistake"})
		a.restart()
		a.do(api.RestoreWallet{RecoveryKey: key, NewPassphrase: testPassphrase})
		a.restart()
		require.Equal(t, key, a.revealKey(testPassphrase))
		require.True(t, a.getKeyring().Confirmed)
		require.Empty(t, listObjects[api.Notice](a))
	})
}

func TestReplacingTheDatabaseHidesNoWallet(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a, b := w.openPlayer("Ann", newKeyOptions(t)), w.openPlayer("Bob", newKeyOptions(t))
		dir := a.options.Dir
		readDatabase := func(s *testPlayer) []byte {
			require.NoError(t, s.Close())
			defer s.open()
			content, err := os.ReadFile(filepath.Join(s.options.Dir, store.FileName))
			require.NoError(t, err)
			return content
		}
		replaceDatabase := func(content []byte) {
			require.NoError(t, a.Close())
			require.NoError(t, os.WriteFile(filepath.Join(dir, store.FileName), content, 0o600))
			a.open()
		}
		key, otherKey := a.createWallet(""), b.createWallet("")
		unsealedDatabase := readDatabase(a)
		a.do(api.ChangePassphrase{NewPassphrase: testPassphrase})

		replaceDatabase(unsealedDatabase)
		require.False(t, a.getKeyring().Unlocked, "an older copy does not undo the passphrase")
		require.Empty(t, findFilesContaining(t, dir, decodeKeyBytes(t, key)))

		require.NoError(t, a.Close())
		_, err := store.MoveToBackup(dir)
		require.NoError(t, err)
		a.open()
		require.Contains(t, a.awaitNotice(api.TopicWalletKey).Title, "kept")
		require.Equal(t, key, a.revealKey(testPassphrase))

		replaceDatabase(readDatabase(b))
		require.Equal(t, otherKey, a.revealKey(""))
		moved, err := filepath.Glob(filepath.Join(dir, "set-aside-*", store.KeyFileName))
		require.NoError(t, err)
		require.Len(t, moved, 1)
		require.Contains(t, a.awaitNotice(api.TopicWalletKey).Text, filepath.Dir(moved[0]))
		require.Equal(t, key, w.openPlayer("Ann", session.Options{Dir: filepath.Dir(moved[0])}).revealKey(testPassphrase))

		require.NoError(t, os.WriteFile(filepath.Join(dir, store.KeyFileName), []byte("truncated"), 0o600))
		a.restart()
		await(a, func(notice api.Notice) bool { return strings.Contains(notice.Title, "damaged") })
		_, err = store.ReadKeyFile(dir)
		require.NoError(t, err, "the file is written again from the database")
	})
}

func TestPassphraseReportsASetAsideCopyOfThePlainKey(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		a := w.openPlayer("Ann", newKeyOptions(t))
		a.createWallet("")
		require.NoError(t, a.Close())
		backupDir, err := store.MoveToBackup(a.options.Dir)
		require.NoError(t, err)
		a.open()
		a.do(api.ChangePassphrase{NewPassphrase: testPassphrase})
		require.Contains(t, await(a, func(notice api.Notice) bool { return notice.Alarm }).Text, backupDir)
	})
}

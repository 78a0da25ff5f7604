package session

import (
	"errors"
	"fmt"
	"io/fs"

	"hotpotato/session/keyring"
	"hotpotato/session/notices"
	"hotpotato/session/store"
)

// reconcileKeyFile compares the database's record with the key file's, so that a database that has been
// set aside or replaced hides no wallet. A file that cannot be adopted is moved aside, never overwritten.
// A backup never replaces the file's passphrase: it may be from another computer, whose revisions are unrelated.
func (k *keyStore) reconcileKeyFile(isBackup bool) error {
	dir := k.options.Dir
	if dir == "" {
		return nil
	}
	saved, err := readKeyFile(dir)
	isDamaged := errors.Is(err, store.ErrDamaged)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		k.needsKeyFile = k.record.HasWallet()
	case err != nil && !isDamaged:
		return fmt.Errorf("reading the wallet's key file: %w", err)
	case isDamaged || k.record.HasWallet() && !k.record.HasSameWallet(saved):
		backupDir, err := store.MoveKeyFileToBackup(dir)
		if err != nil {
			return fmt.Errorf("moving the wallet's key file aside: %w", err)
		}
		notice := notices.Notice{Kind: notices.WalletSetAside, Directory: backupDir}
		if isDamaged {
			notice.Kind = notices.KeyFileDamaged
		}
		k.inbox.add(notice)
		k.needsKeyFile = k.record.HasWallet()
	case !k.record.HasWallet():
		k.record, k.profile.edit().IdentitySeed = saved, nil
		k.resetUsage()
		k.inbox.add(notices.Notice{Kind: notices.WalletAdopted})
	case saved.Revision > k.record.Revision || isBackup && saved.Confirmed:
		k.record, k.isChanged = saved, true
	default:
		k.needsKeyFile = saved.Revision < k.record.Revision
	}
	return nil
}

func readKeyFile(dir string) (record keyring.Record, err error) {
	encoded, err := store.ReadKeyFile(dir)
	if err != nil {
		return record, err
	}
	if decoder.Unmarshal(encoded, &record) != nil || record.Validate() != nil || !record.HasWallet() {
		return record, fmt.Errorf("%w: %s holds no valid key record", store.ErrDamaged, store.KeyFileName)
	}
	return record, nil
}

func (k *keyStore) writeKeyFile() error {
	if k.options.Dir == "" || !k.record.HasWallet() {
		return nil
	}
	return store.WriteKeyFile(k.options.Dir, encodeRecord(k.record))
}

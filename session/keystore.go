package session

import (
	"fmt"
	"io"
	"time"

	"hotpotato/session/keyring"
	"hotpotato/session/present"
	"hotpotato/session/store"
)

const (
	keyringGroup = "keyring"
	// keyRecordName holds a [keyring.Record], and keyUsageName a [keyUsage].
	keyRecordName = "key"
	keyUsageName  = "usage"

	// keyFileRetryInterval is the minimum time between attempts to scrub the store or write the key file.
	keyFileRetryInterval = 10 * time.Second
)

// A keyStore is the loop's state of the recovery key, and keeps its stored copies up to date.
type keyStore struct {
	*services
	record keyring.Record
	key    *keyring.RecoveryKey // nil while locked
	usage  keyUsage
	// shared has the record as last committed, for other goroutines and for front ends.
	shared *keyring.Keyring

	// isNewKey says that the key was generated in this run, so no other profile has used an index of it.
	isNewKey bool

	isChanged bool
	// needsScrub says that the store's files may hold a secret that the passphrase should protect.
	needsScrub, needsKeyFile bool
	nextFileUpdateAt         time.Time
}

// load reads the key from groups and from the key file, and generates one if neither has any.
func (k *keyStore) load(groups map[string]store.Records, entropy io.Reader) error {
	if records, isStored := groups[keyringGroup]; isStored || k.profile.HasKeyring {
		if err := k.decode(records); err != nil {
			return fmt.Errorf("reading the recovery key: %w: %w", store.ErrDamaged, err)
		}
	} else {
		key, err := keyring.GenerateRecoveryKey(entropy)
		if err != nil {
			return err
		}
		k.record, k.isNewKey, k.isChanged = keyring.NewRecord(key), true, true
		k.profile.edit().HasKeyring = true
	}
	if len(groups) == 0 {
		// The key file may replace this key with a sealed one, so the secret is derived first.
		key, _ := k.record.Open("") // it has just been generated, with no passphrase
		k.profile.edit().Secret = key.DeriveProfileSecret()
	}
	if err := k.reconcileKeyFile(groups[store.BackupGroup] != nil); err != nil {
		return err
	}
	if key, err := k.record.Open(""); err == nil {
		k.key = &key
		k.profile.storeIdentitySeed(key)
	}
	k.shared, k.needsScrub = keyring.New(k.record), k.record.HasPassphrase() // the last run may have ended before its scrub
	return nil
}

func (k *keyStore) decode(records store.Records) error {
	if err := decoder.Unmarshal(records[keyRecordName], &k.record); err != nil {
		return err
	}
	if err := k.record.Validate(); err != nil {
		return err
	}
	return decoder.Unmarshal(records[keyUsageName], &k.usage)
}

// setRecord replaces the record, whose key is key, and unlocks the keyring.
func (k *keyStore) setRecord(record keyring.Record, key keyring.RecoveryKey) {
	record.Revision = k.record.Revision + 1
	k.record, k.key, k.isChanged = record, &key, true
	k.profile.storeIdentitySeed(key)
	k.needsScrub, k.needsKeyFile, k.nextFileUpdateAt = record.HasPassphrase(), true, time.Time{}
	k.loop.afterCommit.add(func() {
		k.shared.Update(record, &key)
		k.views.invalidate()
	})
}

func (k *keyStore) unlock(key keyring.RecoveryKey) {
	k.key = &key
	k.profile.storeIdentitySeed(key)
	k.shared.Update(k.shared.Record(), &key)
	k.views.invalidate()
}

// requireUnlocked refuses an action that would start a session while no seed can be derived.
func (k *keyStore) requireUnlocked() error {
	if k.key == nil {
		return present.DescribeKeyError(keyring.ErrLocked)
	}
	return nil
}

// editUsage returns the usage for changing. It will be stored again.
func (k *keyStore) editUsage() *keyUsage {
	k.isChanged = true
	return &k.usage
}

func (k *keyStore) stage() {
	if k.isChanged {
		k.isChanged = false
		k.committer.putGroup(keyringGroup, store.Records{keyRecordName: encodeRecord(k.record), keyUsageName: encodeRecord(k.usage)})
	}
}

// updateFiles writes the key file and scrubs the store, if either is due. Call it only after commit succeeds.
func (k *keyStore) updateFiles(now time.Time) {
	if !k.needsScrub && !k.needsKeyFile || now.Before(k.nextFileUpdateAt) {
		return
	}
	k.nextFileUpdateAt = now.Add(keyFileRetryInterval)
	attempt := func(isDue *bool, update func() error) {
		if !*isDue {
			return
		}
		if err := update(); err != nil {
			k.views.logf("updating the stored recovery key, which will be retried: %v", err)
		} else {
			*isDue = false
		}
	}
	attempt(&k.needsKeyFile, k.writeKeyFile)
	attempt(&k.needsScrub, k.options.Store.Scrub)
}

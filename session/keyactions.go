package session

import (
	"context"
	"slices"

	"hotpotato/session/api"
	"hotpotato/session/keyring"
	"hotpotato/session/matchmaking"
	"hotpotato/session/notices"
	"hotpotato/session/present"
	"hotpotato/session/store"
)

var errKeyChanged = api.Refuse("another action has just changed the wallet's key: try again")

// keyActions applies the actions on the recovery key. Its methods run on the caller's goroutine, since
// Argon2id would stall the loop, and post only their results.
type keyActions struct{ *lobby }

// apply reports whether action is one of the keyring's, and if so applies it.
func (k keyActions) apply(ctx context.Context, action api.Action) (isHandled bool, err error) {
	current := k.keys.shared.Record()
	switch a := action.(type) {
	case api.CreateWallet:
		err = k.createWallet(ctx, current, a)
	case api.ConfirmRecoveryKey:
		err = k.confirmKey(ctx, current, a)
	case api.RestoreWallet:
		err = k.restoreWallet(ctx, current, a)
	case api.ChangePassphrase:
		err = k.changePassphrase(ctx, current, a)
	case api.UnlockWallet:
		_, err = k.unlock(ctx, current, a.Passphrase)
	default:
		return false, nil
	}
	return true, present.DescribeKeyError(err)
}

func (k keyActions) createWallet(ctx context.Context, current keyring.Record, action api.CreateWallet) error {
	if current.HasWallet() {
		return api.Refuse("this profile already has a built-in wallet")
	}
	key, _ := current.Open("") // a record with no wallet has no passphrase
	record, err := k.buildRecord(key, action.NewPassphrase, action.NoPassphrase)
	if err != nil {
		return err
	}
	return k.commitRecord(ctx, current, record, key, nil)
}

func (k keyActions) confirmKey(ctx context.Context, current keyring.Record, action api.ConfirmRecoveryKey) error {
	key, err := k.keys.shared.RecoveryKey()
	numbers := current.SelectConfirmGroups()
	switch {
	case !current.HasWallet():
		return keyring.ErrNoWallet
	case current.Confirmed:
		return api.RefuseStale("the recovery key is already confirmed")
	case err != nil:
		return err
	case len(action.Groups) != len(numbers):
		return api.RefuseField(api.GroupsField, "expected groups %v of the recovery key, got %d groups", numbers, len(action.Groups))
	}
	for index, number := range numbers {
		if !key.MatchesGroup(number, string(action.Groups[index])) {
			return api.RefuseField(api.GroupsField, "group %d does not match the recovery key: check your copy", number)
		}
	}
	record := current
	record.Confirmed = true
	return k.commitRecord(ctx, current, record, key, nil)
}

func (k keyActions) restoreWallet(ctx context.Context, current keyring.Record, action api.RestoreWallet) error {
	key, err := keyring.ParseRecoveryKey(string(action.RecoveryKey))
	if err != nil {
		return api.RefuseField(api.RecoveryKeyField, "%v", err)
	}
	// An unconfirmed wallet has shown no address, so it holds no money.
	hasOtherWallet := current.HasWallet() && *current.WalletPublicKey != key.DeriveWalletPublicKey()
	if hasOtherWallet && current.Confirmed {
		return api.RefuseField(api.RecoveryKeyField,
			"this profile already has a wallet with another recovery key: restore this one in a new profile directory, with --data DIR")
	}
	record, err := k.buildRecord(key, action.NewPassphrase, action.NoPassphrase)
	if err != nil {
		return err
	}
	record.Confirmed = true
	return k.commitRecord(ctx, current, record, key, func() error {
		if hasOtherWallet || !current.HasWallet() && key != *k.keys.key {
			return k.switchKey(key)
		}
		k.keys.requestScan()
		return nil
	})
}

// switchKey prepares the profile for a key other than its own. It runs on the loop.
func (k keyActions) switchKey(key keyring.RecoveryKey) error {
	if slices.ContainsFunc(k.sessions.drivers, func(d *driver) bool { return !d.session.IsArchived() }) {
		return api.Refuse("a session under this profile's own recovery key is not finished: " +
			"wait until its money has returned, or restore in a new profile directory, with --data DIR")
	}
	// The secret gives the hub ids and the Simulator wallet, so it changes only if neither has been used.
	if p := k.profile; p.Hub == "" && len(p.Hubs) == 0 && p.Wallet.Kind != api.SimulatorWallet {
		p.edit().Secret = key.DeriveProfileSecret()
	}
	k.keys.resetUsage()
	return nil
}

func (k keyActions) changePassphrase(ctx context.Context, current keyring.Record, action api.ChangePassphrase) error {
	if !current.HasWallet() {
		return keyring.ErrNoWallet
	}
	key, err := current.Open(string(action.Passphrase))
	if err != nil {
		return err
	}
	record, err := k.buildRecord(key, action.NewPassphrase, action.NoPassphrase)
	if err != nil {
		return err
	}
	record.Confirmed = current.Confirmed
	return k.commitRecord(ctx, current, record, key, nil)
}

// unlock checks passphrase even if the keyring is already unlocked.
func (k keyActions) unlock(ctx context.Context, current keyring.Record, passphrase api.Secret) (keyring.RecoveryKey, error) {
	key, err := current.Open(string(passphrase))
	if err != nil || !current.HasPassphrase() {
		return key, err
	}
	return key, k.applyOnLoop(ctx, func() error {
		if !k.keys.record.HasSameWallet(current) {
			return errKeyChanged
		}
		k.keys.unlock(key)
		return nil
	}, func() error { return nil })
}

func (k keyActions) revealKey(ctx context.Context, passphrase api.Secret) (api.Secret, error) {
	current := k.keys.shared.Record()
	if !current.HasWallet() {
		return "", present.DescribeKeyError(keyring.ErrNoWallet)
	}
	key, err := k.unlock(ctx, current, passphrase)
	if err != nil {
		return "", present.DescribeKeyError(err)
	}
	return api.Secret(key.Reveal()), nil
}

func (k keyActions) buildRecord(key keyring.RecoveryKey, passphrase api.Secret, noPassphrase bool) (keyring.Record, error) {
	switch {
	case passphrase == "" && !noPassphrase:
		return keyring.Record{}, api.RefuseField(api.NewPassphraseField, "enter a passphrase, or choose to have none")
	case passphrase != "" && noPassphrase:
		return keyring.Record{}, api.RefuseField(api.NewPassphraseField, "a passphrase was given together with the choice of none")
	}
	return keyring.NewWalletRecord(key, string(passphrase), k.options.KDFParams)
}

// commitRecord replaces current with record, and returns once that is stored. prepare, unless nil, runs
// on the loop first, and can refuse the change.
func (k keyActions) commitRecord(ctx context.Context, current, record keyring.Record, key keyring.RecoveryKey, prepare func() error) error {
	var exposedDirs []string
	if record.HasPassphrase() && !current.HasPassphrase() && k.options.Dir != "" {
		exposedDirs = store.FindBackupsContaining(k.options.Dir, keyring.NewRecord(key).PlainKey[:])
	}
	return k.applyOnLoop(ctx, func() error {
		switch {
		case k.committer.err != nil:
			return api.Refuse("nothing can change until the profile can be written: %v", k.committer.err)
		case k.keys.record.Revision != current.Revision:
			return errKeyChanged
		case prepare != nil:
			if err := prepare(); err != nil {
				return err
			}
		}
		k.keys.setRecord(record, key)
		for _, dir := range exposedDirs {
			k.inbox.add(notices.Notice{Kind: notices.PlainKeyInBackup, Directory: dir})
		}
		return nil
	}, func() error {
		if err := k.committer.err; err != nil {
			return api.Refuse("the change takes effect only once the profile can be written: %v", err)
		}
		return nil
	})
}

// givesConsent reports whether action agrees to a session, which needs a seed. It runs on the loop.
func (l *lobby) givesConsent(action api.Action) bool {
	switch a := action.(type) {
	case api.SendChallenge, api.Rematch:
		return true
	case api.AnswerChallenge:
		return a.Accept
	case api.Answer:
		return a.Option == api.Yes && slices.ContainsFunc(l.matchmaker.Offers, func(offer *matchmaking.Offer) bool { return offer.ChoiceID == a.Choice })
	}
	return false
}

func (p *publisher) buildKeyring(presenter present.Presenter) []api.Object {
	record := p.keys.shared.Record()
	return toObjects(api.Keyring{
		WalletCreated: record.HasWallet(), Confirmed: record.Confirmed, ConfirmGroups: record.SelectConfirmGroups(),
		HasPassphrase: record.HasPassphrase(), Unlocked: p.keys.key != nil, Scan: p.keyScanner.buildStatus(presenter),
	})
}

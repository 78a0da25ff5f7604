package session

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"hotpotato/chain/wallet"
	"hotpotato/session/keyring"
	"hotpotato/session/store"
)

// The errors of [CheckBackup] and [RestoreBackup] that concern the present profile.
var (
	ErrUnfinishedSession = errors.New("this profile has a session that is not finished: wait until its money is back in your wallet, and final")
	ErrPendingWithdrawal = errors.New("this profile has a withdrawal that is in no block yet: wait until it has confirmed or failed")
	ErrOtherWallet       = errors.New("this profile has a built-in wallet with another recovery key, which may hold money: " +
		"restore the backup in a new profile directory, with --data DIR")
)

// A BackupSummary describes a backup file.
type BackupSummary struct {
	CreatedAt time.Time
	// OpenSessionCount counts the sessions that had no result yet.
	OpenSessionCount int

	keyRecord keyring.Record
}

// CheckBackup says whether [RestoreBackup] would accept the file at path. It changes nothing, and the
// profile in dir may be open.
func CheckBackup(dir, path string) (BackupSummary, error) {
	staged, summary, err := stageBackup(dir, path)
	if err != nil {
		return summary, err
	}
	return summary, errors.Join(checkReplaceable(dir, summary), staged.Discard())
}

// RestoreBackup replaces the profile in dir, which must be closed, with the backup at path. It returns
// the directory to which the previous profile has moved.
func RestoreBackup(dir, path string) (setAsideDir string, err error) {
	staged, summary, err := stageBackup(dir, path)
	if err != nil {
		return "", err
	}
	defer staged.Discard() //nolint:errcheck // only its lock file is left after a success
	return staged.Install(func() error { return checkReplaceable(dir, summary) })
}

func stageBackup(dir, path string) (staged store.StagedBackup, summary BackupSummary, err error) {
	if staged, err = store.StageBackup(dir, path); err == nil {
		if summary, err = summarizeBackup(staged.Dir); err != nil {
			err = errors.Join(err, staged.Discard())
		}
	}
	if err != nil {
		err = fmt.Errorf("cannot restore %s: %w", path, err)
	}
	return staged, summary, err
}

// summarizeBackup decodes the profile in stagingDir as Open would, but starts nothing.
func summarizeBackup(stagingDir string) (summary BackupSummary, err error) {
	options := Options{Dir: stagingDir}
	if err := options.applyDefaults(); err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, options.Store.Close()) }()
	p := newPlayer(options)
	if _, err := p.restore(); err != nil {
		return summary, err
	}
	summary = BackupSummary{CreatedAt: store.ParseBackupTime(options.Store.Load()[store.BackupGroup]), keyRecord: p.keys.record}
	for _, d := range p.sessions.drivers {
		if !d.session.Status.Resolved {
			summary.OpenSessionCount++
		}
	}
	return summary, nil
}

// checkReplaceable refuses to replace the profile in dir if that would leave a session unguarded, or hide a
// wallet or a pending withdrawal, which the player might then repeat. A damaged profile guards nothing.
// A wallet stays if the backup has none, through its key file.
func checkReplaceable(dir string, backup BackupSummary) error {
	groups, err := store.ReadRecords(dir)
	if err != nil && !errors.Is(err, store.ErrDamaged) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for group := range groups {
		if strings.HasPrefix(group, channelPrefix) {
			return ErrUnfinishedSession
		}
	}
	ledgers, _ := loadLedgers(groups) // a damaged profile has none
	for _, ledger := range ledgers {
		if slices.ContainsFunc(ledger.Withdrawals, func(w wallet.Withdrawal) bool { return w.IsOpen() && w.Height == 0 }) {
			return ErrPendingWithdrawal
		}
	}
	// An unreadable key file is moved aside with a notice, and an unconfirmed wallet has shown no address.
	var stored keyring.Record
	_ = decoder.Unmarshal(groups[keyringGroup][keyRecordName], &stored)
	saved, _ := readKeyFile(dir)
	for _, present := range []keyring.Record{stored, saved} {
		if present.Confirmed && backup.keyRecord.HasWallet() && !present.HasSameWallet(backup.keyRecord) {
			return ErrOtherWallet
		}
	}
	if stored.Confirmed && !stored.HasSameWallet(saved) && !stored.HasSameWallet(backup.keyRecord) {
		return fmt.Errorf("the built-in wallet would not be kept, because %s is missing from %s: restart the program, which writes it", store.KeyFileName, dir)
	}
	return nil
}

// adoptBackup prepares a profile that is a backup for its first run. Its changes are stored, and the
// backup's marker is deleted, in the first commit.
func (p *Player) adoptBackup() {
	for _, d := range p.sessions.drivers {
		d.edit().MarkFromBackup()
	}
	record := p.profile.edit()
	record.Sent, record.Accepted, record.Offers, record.Rematches, record.Question = nil, nil, nil, nil, nil
	p.keys.requestScan()
	p.committer.putGroup(store.BackupGroup, nil)
}

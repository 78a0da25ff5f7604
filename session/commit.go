package session

import (
	"errors"

	"hotpotato/session/notices"
	"hotpotato/session/store"
)

// A committer collects a turn's changes, and stores them in one transaction.
type committer struct {
	store Store
	inbox *inbox
	views *views
	// onRepair reports that the store has written its files again.
	onRepair func()

	// batch outlives a failed commit, and err is why that failed.
	batch store.Batch
	err   error

	// isFileCheckDue has the next commit check the profile's files even if it has nothing to write.
	isFileCheckDue         bool
	damagedHistoryReported bool
}

func newCommitter(store Store, inbox *inbox, views *views, onRepair func()) *committer {
	return &committer{store: store, inbox: inbox, views: views, onRepair: onRepair}
}

// putGroup replaces a group's records with the next commit. nil deletes the group.
func (c *committer) putGroup(group string, records store.Records) {
	if c.batch.Groups == nil {
		c.batch.Groups = map[string]store.Records{}
	}
	c.batch.Groups[group] = records
}

// commit reports whether everything is now stored.
func (c *committer) commit() bool {
	batch := &c.batch
	hasChanges := len(batch.Groups)+len(batch.Sessions)+len(batch.Games)+len(batch.Archive) > 0
	if !hasChanges && c.err == nil && !c.isFileCheckDue {
		return true
	}
	c.isFileCheckDue = false
	repair, err := c.store.RepairFiles()
	if repair != nil {
		c.onRepair()
		c.inbox.add(notices.Notice{Kind: notices.FilesRewritten, Directory: repair.Dir, ArchiveDirectory: repair.BackupDir})
	}
	if err == nil && hasChanges {
		if err = c.writeBatch(); err == nil {
			c.batch = store.Batch{}
		}
	}
	switch {
	case err != nil && c.err == nil:
		c.views.logf("the profile cannot be written: %v", err)
		c.views.invalidate()
	case err == nil && c.err != nil:
		c.views.logf("the profile can be written again")
		c.views.invalidate()
	}
	c.err = err
	return err == nil
}

// writeBatch drops the batch's history rows if the history is damaged. That damage is permanent, and
// must not stop the sessions from being stored.
func (c *committer) writeBatch() error {
	err := c.store.Commit(c.batch)
	if !errors.Is(err, store.ErrDamaged) {
		return err
	}
	batch := c.batch
	batch.Sessions, batch.Games = nil, nil
	if err = c.store.Commit(batch); err == nil && !c.damagedHistoryReported {
		c.damagedHistoryReported = true
		c.inbox.add(notices.Notice{Kind: notices.HistoryDamaged})
	}
	return err
}

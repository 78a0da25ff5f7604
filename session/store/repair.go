package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
)

// SQLite goes on writing to a file that has been deleted, renamed or replaced, and reports success.
// A fileIdentity is what the profile's paths must still refer to for a commit to be found again.
type fileIdentity struct {
	database, log fs.FileInfo
}

func statFiles(path string) (identity fileIdentity, err error) {
	if identity.database, err = os.Stat(path); err == nil {
		identity.log, err = os.Stat(path + "-wal")
	}
	return identity, err
}

// A Repair reports that [Store.RepairFiles] has written the profile out again.
type Repair struct {
	Dir string
	// BackupDir holds the files that were at the database's paths. It is empty if there were none.
	BackupDir string
}

// RepairFiles checks that the profile's directory still holds this store's lock and committed
// records. If its files were deleted, renamed, replaced or overwritten, it writes them out again
// and returns a Repair. After an error, do not commit: call it again until it succeeds.
func (s *Store) RepairFiles() (*Repair, error) {
	if s.writer == nil {
		return nil, nil
	}
	dir := filepath.Dir(s.writer.path)
	err := s.renewLock(dir)
	if err == nil && s.verifyFiles() {
		return nil, nil
	}
	repair := &Repair{Dir: dir}
	if err == nil {
		repair.BackupDir, err = s.rewriteFiles()
	}
	if err != nil {
		return nil, fmt.Errorf("the profile's files in %s were removed or replaced, and cannot be written again: %w", dir, err)
	}
	return repair, nil
}

// renewLock locks the profile again if the locked file is no longer at its path.
func (s *Store) renewLock(dir string) error {
	if s.lockedFile == nil {
		s.lockedFile, _ = s.lock.Stat() // after a failure it matches no file
	}
	if current, err := os.Stat(s.lock.Path()); err == nil && os.SameFile(s.lockedFile, current) {
		return nil
	}
	lock, err := lockProfile(dir)
	if err != nil {
		return err
	}
	_ = s.lock.Unlock() // it excludes nobody any more
	s.lock, s.lockedFile = lock, nil
	return nil
}

// verifyFiles reports whether opening the profile now would load the committed records.
func (s *Store) verifyFiles() bool {
	expected := s.writer.identity
	current, err := statFiles(s.writer.path)
	if err != nil || !os.SameFile(expected.database, current.database) || !os.SameFile(expected.log, current.log) {
		return false
	}
	if current.log.Size() < expected.log.Size() {
		return false // SQLite reuses the log from its start, and only Scrub truncates it
	}
	// Reading the records back tells an overwrite from a checkpoint, which also modifies the database.
	modified := !current.database.ModTime().Equal(expected.database.ModTime()) || current.database.Size() != expected.database.Size()
	if modified && !s.matchesFile() {
		return false
	}
	s.writer.identity = current
	return true
}

func (s *Store) matchesFile() bool {
	if checkFileSize(s.writer.path) != nil {
		return false
	}
	onDisk := NewInMemory()
	_, err := onDisk.loadRecords(s.writer.path)
	return err == nil && reflect.DeepEqual(onDisk.listRecords(), s.listRecords())
}

// listRecords returns every committed record, ordered by row.
func (s *Store) listRecords() (records []recordChange) {
	for group, stored := range s.groups {
		for name, r := range stored {
			records = append(records, recordChange{group: group, name: name, row: r.row, value: append([]byte{}, r.value...)})
		}
	}
	slices.SortFunc(records, func(a, b recordChange) int { return cmp.Compare(a.row, b.row) })
	return records
}

// rewriteFiles builds a new database and switches to it. It overwrites nothing: whatever is at the
// database's paths moves to backupDir.
func (s *Store) rewriteFiles() (backupDir string, err error) {
	path := s.writer.path
	tempPath := path + tempSuffix
	if err := s.writeTempDatabase(tempPath); err != nil {
		return "", err
	}
	filesExist := false
	_ = forEachFileSuffix(func(suffix string) error { // the visitor returns no error
		_, err := os.Lstat(path + suffix)
		filesExist = filesExist || err == nil
		return nil
	})
	if filesExist {
		if backupDir, err = moveFilesToBackup(filepath.Dir(path)); err != nil {
			return "", err
		}
	}
	if err := os.Rename(tempPath, path); err != nil {
		return "", err
	}
	reopened, err := openWriter(path, CurrentFormat())
	if err != nil {
		return "", err
	}
	// Closing a database that is no longer at its path leaves the files at that path alone.
	_ = s.writer.close()
	s.writer = reopened
	return backupDir, s.history.connect(path)
}

// writeTempDatabase copies the history and the archive through the open connection, which can still read
// deleted files, and takes the records from memory. If the old content is unreadable, the database
// at tempPath has the records alone.
func (s *Store) writeTempDatabase(tempPath string) error {
	if err := resetTempDatabase(tempPath); err != nil {
		return err
	}
	if err := classifyCorruption(s.writer.exec("VACUUM INTO ?", tempPath)); errors.Is(err, ErrDamaged) {
		if err := resetTempDatabase(tempPath); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	return editTempDatabase(tempPath, func(db *sql.DB) error {
		format, _ := readSchemaVersion(db) // 0 if the database is empty; an overwrite may have left an older one
		if err := migrate(db, format); err != nil {
			return err
		}
		return replaceRecords(db, s.listRecords())
	})
}

// A transactor is a *sql.DB or a *sql.Conn.
type transactor interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func replaceRecords(db transactor, records []recordChange) error {
	tx, err := db.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after a commit
	if _, err := tx.Exec("DELETE FROM records"); err != nil {
		return err
	}
	for _, c := range records {
		if _, err := tx.Exec(putRecordSQL, c.row, c.group, c.name, c.value, c.checksum()); err != nil {
			return err
		}
	}
	return tx.Commit()
}

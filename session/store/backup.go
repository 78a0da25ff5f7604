package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// BackupGroup exists only in a backup, so that whoever opens that as a profile knows it may be old.
// Its one record is the time of the backup, as text.
const (
	BackupGroup    = "backup"
	backupTimeName = "time"
)

// ErrNotBackup is the error of [StageBackup] for a file that is no profile database.
var ErrNotBackup = errors.New("it is not a Hot Potato backup")

// WriteBackup writes a consistent copy of the profile in dir to path, which must not exist. The profile
// may be open meanwhile. The file is readable by its owner only, and appears whole or not at all.
func WriteBackup(ctx context.Context, dir, path string) error {
	if err := writeBackup(ctx, filepath.Join(dir, FileName), path); err != nil {
		return fmt.Errorf("cannot write the backup %s: %w", path, classifyCorruption(err))
	}
	return nil
}

func writeBackup(ctx context.Context, sourcePath, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	tempPath := path + tempSuffix
	if err := createEmptyFile(tempPath); err != nil {
		return err
	}
	defer forEachFileSuffix(func(suffix string) error { return os.Remove(tempPath + suffix) }) //nolint:errcheck // none is left after a success
	source, err := openPool(sourcePath, "ro")
	if err != nil {
		return err
	}
	_, err = source.ExecContext(ctx, "VACUUM INTO ?", tempPath)
	if err := errors.Join(err, source.Close()); err != nil {
		return err
	}
	// VACUUM INTO does not sync, but the checkpoint that ends this edit does.
	if err := markAsBackup(tempPath, time.Now()); err != nil {
		return err
	}
	return renameDurably(tempPath, path)
}

func createEmptyFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func renameDurably(oldPath, newPath string) error {
	if err := os.Rename(oldPath, newPath); err != nil {
		return err
	}
	if directory, err := os.Open(filepath.Dir(newPath)); err == nil {
		_ = directory.Sync() // Windows cannot sync a directory
		directory.Close()
	}
	return nil
}

// markAsBackup adds BackupGroup to the database at tempPath, unless it has that group.
func markAsBackup(tempPath string, createdAt time.Time) error {
	marker := recordChange{group: BackupGroup, name: backupTimeName, value: createdAt.AppendFormat(nil, time.RFC3339)}
	return editTempDatabase(tempPath, func(db *sql.DB) error {
		_, err := db.Exec(`INSERT INTO records (grp, name, value, checksum) SELECT ?1, ?2, ?3, ?4
			WHERE NOT EXISTS (SELECT 1 FROM records WHERE grp = ?1)`, marker.group, marker.name, marker.value, marker.checksum())
		return err
	})
}

// ParseBackupTime returns the time in the records of BackupGroup, or the zero time.
func ParseBackupTime(records Records) time.Time {
	createdAt, _ := time.Parse(time.RFC3339, string(records[backupTimeName]))
	return createdAt
}

// ReadRecords returns the live records of the profile in dir, which may be open. It does not upgrade them.
func ReadRecords(dir string) (map[string]Records, error) {
	s, path := NewInMemory(), filepath.Join(dir, FileName)
	err := checkFileSize(path)
	if err == nil {
		_, err = s.loadRecords(path)
	}
	if err != nil {
		return nil, wrapOpenError(dir, err)
	}
	return s.Load(), nil
}

// A StagedBackup is a verified copy of a backup, in a temporary directory inside a profile's directory.
type StagedBackup struct {
	// Dir can be opened as a profile.
	Dir string
}

// StageBackup copies the backup at path into the profile's directory dir, and verifies the copy. The
// error wraps ErrNotBackup, ErrDamaged or ErrNewerFormat if the file is at fault.
func StageBackup(dir, path string) (StagedBackup, error) {
	info, err := os.Stat(path)
	if err != nil {
		return StagedBackup{}, err
	}
	// Closing a second descriptor of an open database would release SQLite's locks on it.
	if current, err := os.Stat(filepath.Join(dir, FileName)); err == nil && os.SameFile(info, current) {
		return StagedBackup{}, errors.New("it is the present profile, not a backup of it")
	}
	if !info.Mode().IsRegular() {
		return StagedBackup{}, ErrNotBackup
	}
	if hasNonEmptyWAL(path) {
		return StagedBackup{}, fmt.Errorf("%w: part of that database is in %s-wal", ErrNotBackup, filepath.Base(path))
	}
	stagingDir, err := os.MkdirTemp(dir, "restore-")
	if err != nil {
		return StagedBackup{}, err
	}
	staged, stagedPath := StagedBackup{stagingDir}, filepath.Join(stagingDir, FileName)
	if err = copyDatabase(path, stagedPath, info.Size()); err == nil {
		err = verifyDatabase(stagedPath)
	}
	if err == nil {
		err = markAsBackup(stagedPath, info.ModTime())
	}
	if err != nil {
		return StagedBackup{}, errors.Join(classifyCorruption(err), staged.Discard())
	}
	return staged, nil
}

func copyDatabase(sourcePath, path string, size int64) error {
	source, err := os.Open(sourcePath)
	if err != nil {
		return err
	}
	defer source.Close()
	header, err := io.ReadAll(io.LimitReader(source, headerSize))
	if err = cmp.Or(err, checkHeader(header, size)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, io.MultiReader(bytes.NewReader(header), source))
	return errors.Join(err, file.Sync(), file.Close())
}

// The header of an SQLite database.
const (
	headerSize          = 100
	headerMagic         = "SQLite format 3\x00"
	pageCountOffset     = 28
	applicationIDOffset = 68
)

// checkHeader checks the first headerSize bytes of a file against its size in bytes.
func checkHeader(header []byte, size int64) error {
	switch {
	case !bytes.HasPrefix(header, []byte(headerMagic)):
		return ErrNotBackup
	case len(header) < headerSize:
		return fmt.Errorf("%w: the file is truncated to %d bytes", ErrDamaged, size)
	case binary.BigEndian.Uint32(header[applicationIDOffset:]) != applicationID:
		return ErrNotBackup
	}
	if expectedSize := int64(binary.BigEndian.Uint32(header[pageCountOffset:])) * pageSize; size < expectedSize {
		return fmt.Errorf("%w: the file is truncated to %d of its %d bytes", ErrDamaged, size, expectedSize)
	}
	return nil
}

// verifyDatabase checks the format and every page of the database at path.
func verifyDatabase(path string) error {
	db, err := openPool(path, "ro")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := readSchemaVersion(db); err != nil {
		return err
	}
	var result string
	if err := db.QueryRow("PRAGMA integrity_check(1)").Scan(&result); err != nil || result == "ok" {
		return err
	}
	return fmt.Errorf("%w: the integrity check reports %.100q", ErrDamaged, result)
}

// Install moves the profile's database into a new subdirectory, which it returns, and puts the backup in
// its place. Neither may be open. It first calls check, with the profile locked, and stops at its error.
func (b StagedBackup) Install(check func() error) (setAsideDir string, err error) {
	dir := filepath.Dir(b.Dir)
	lock, err := lockProfile(dir)
	if err != nil {
		return "", wrapOpenError(dir, err)
	}
	defer lock.Close()
	if err := check(); err != nil {
		return "", err
	}
	if setAsideDir, err = moveFilesToBackup(dir); err == nil {
		err = renameDurably(filepath.Join(b.Dir, FileName), filepath.Join(dir, FileName))
	}
	if err != nil && setAsideDir != "" {
		err = fmt.Errorf("%w. Look for the previous profile in %s", err, setAsideDir)
	}
	return setAsideDir, err
}

// Discard removes what is left of b.
func (b StagedBackup) Discard() error { return os.RemoveAll(b.Dir) }

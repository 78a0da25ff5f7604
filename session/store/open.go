package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the database in a profile's directory.
const FileName = "profile.db"

const (
	profileLockName = "profile.lock"
	backupDirPrefix = "set-aside-"
	tempSuffix      = ".new"
	pageSize        = 4096
)

// Open returns one of these errors for a profile that it cannot use, and does not modify its data.
var (
	ErrLocked      = errors.New("another program is using it")
	ErrNewerFormat = errors.New("a newer version of Hot Potato wrote it")
	ErrDamaged     = errors.New("it is damaged")
)

// Open locks and loads the profile in dir. It creates dir and the profile if they do not exist.
func Open(dir string) (*Store, error) {
	lock, err := lockProfile(dir)
	if err != nil {
		return nil, wrapOpenError(dir, err)
	}
	s := NewInMemory()
	if s.writer, err = s.openDatabase(filepath.Join(dir, FileName)); err != nil {
		return nil, errors.Join(wrapOpenError(dir, err), lock.Unlock())
	}
	s.lock = lock
	if err := s.history.connect(s.writer.path); err != nil {
		return nil, errors.Join(wrapOpenError(dir, err), s.Close())
	}
	return s, nil
}

func lockProfile(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := newLock(dir, profileLockName)
	held, err := lock.TryLock()
	if err == nil && !held {
		err = ErrLocked
	}
	return lock, err
}

func (s *Store) openDatabase(path string) (*dbWriter, error) {
	err := checkFileSize(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = createDatabase(path)
	}
	if err != nil {
		return nil, err
	}
	// A restored backup may have a wider mode. SQLite makes new files with the database's.
	if err := forEachFileSuffix(func(suffix string) error { return os.Chmod(path+suffix, 0o600) }); err != nil {
		return nil, err
	}
	format, err := s.loadRecords(path)
	if err != nil {
		return nil, err
	}
	writer, err := openWriter(path, format)
	if err != nil || format == CurrentFormat() {
		return writer, err
	}
	clear(s.groups)
	if err := s.readRecords(writer.db); err != nil {
		return nil, errors.Join(err, writer.close())
	}
	return writer, nil
}

// hasNonEmptyWAL reports whether the database at path has a write-ahead log that is not empty.
func hasNonEmptyWAL(path string) bool {
	log, err := os.Stat(path + "-wal")
	return err == nil && log.Size() > 0
}

// checkFileSize detects a missing or truncated database, which SQLite would treat as new or accept.
func checkFileSize(path string) error {
	hasWAL := hasNonEmptyWAL(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasWAL:
		return fmt.Errorf("%w: %s is missing, and only its write-ahead log remains", ErrDamaged, FileName)
	case err != nil:
		return err
	case info.Size() < pageSize, info.Size()%pageSize != 0 && !hasWAL:
		return fmt.Errorf("%w: %s is truncated to %d bytes", ErrDamaged, FileName, info.Size())
	}
	return nil
}

// createDatabase builds the database at a temporary path and renames it, so that creation is atomic.
func createDatabase(path string) error {
	tempPath := path + tempSuffix
	if err := resetTempDatabase(tempPath); err != nil {
		return err
	}
	if err := editTempDatabase(tempPath, func(db *sql.DB) error { return migrate(db, 0) }); err != nil {
		return err
	}
	// SQLite syncs the directory, and with it this name, when it first syncs the log.
	return os.Rename(tempPath, path)
}

// resetTempDatabase leaves an empty file at tempPath, and no log from an earlier attempt.
func resetTempDatabase(tempPath string) error {
	if err := forEachFileSuffix(func(suffix string) error { return os.Remove(tempPath + suffix) }); err != nil {
		return err
	}
	return os.WriteFile(tempPath, nil, 0o600)
}

// editTempDatabase opens the database at tempPath in WAL mode, calls edit, and closes it, which removes its log.
func editTempDatabase(tempPath string, edit func(*sql.DB) error) error {
	db, err := openPool(tempPath, "rw")
	if err != nil {
		return err
	}
	if _, err = db.Exec("PRAGMA journal_mode = WAL"); err == nil {
		err = edit(db)
	}
	return errors.Join(err, db.Close())
}

// loadRecords loads the records through a read-only connection, since closing a writable one would
// checkpoint the log into a corrupt file. It returns the schema version.
func (s *Store) loadRecords(path string) (int, error) {
	db, err := openPool(path, "ro")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	format, err := readSchemaVersion(db)
	if err != nil {
		return 0, err
	}
	if err := checkTruncatedPages(db, path); err != nil {
		return 0, err
	}
	return format, s.readRecords(db)
}

// checkTruncatedPages detects truncation of a database that has a log. Pages past the end of the
// file must be in the log, and SQLite reads zeros for any that are not. A freed page is also zeros,
// so a zero page only triggers quick_check.
func checkTruncatedPages(db *sql.DB, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	const query = `WITH RECURSIVE tail (page) AS (
			SELECT ? UNION ALL SELECT page + 1 FROM tail, pragma_page_count WHERE page < page_count)
		SELECT iif(EXISTS (SELECT 1 FROM tail CROSS JOIN sqlite_dbpage ON pgno = page WHERE data = zeroblob(?)),
			(SELECT * FROM pragma_quick_check), 'ok')`
	var checkResult string
	if err := db.QueryRow(query, info.Size()/pageSize+1, pageSize).Scan(&checkResult); err != nil || checkResult == "ok" {
		return err
	}
	return fmt.Errorf("%w: %s is truncated to %d bytes", ErrDamaged, FileName, info.Size())
}

func (s *Store) readRecords(db *sql.DB) error {
	rows, err := db.Query("SELECT id, grp, name, value, checksum FROM records")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var c recordChange
		var checksum int64
		if err := rows.Scan(&c.row, &c.group, &c.name, &c.value, &checksum); err != nil || checksum != c.checksum() {
			return fmt.Errorf("%w: record %d fails its checksum", ErrDamaged, c.row)
		}
		s.apply(c)
	}
	return rows.Err()
}

// wrapOpenError adds dir to err, and classifies corruption.
func wrapOpenError(dir string, err error) error {
	return fmt.Errorf("cannot open the profile in %s: %w", dir, classifyCorruption(err))
}

// classifyCorruption wraps err in ErrDamaged if SQLite reports corruption. A constraint fails only
// when a row has been lost.
func classifyCorruption(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT:
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	}
	return err
}

// MoveToBackup moves the database files in dir into a new subdirectory, and returns its path. The next
// Open creates an empty profile.
func MoveToBackup(dir string) (string, error) {
	lock, err := lockProfile(dir)
	if err != nil {
		return "", wrapOpenError(dir, err)
	}
	defer lock.Close()
	return moveFilesToBackup(dir)
}

func moveFilesToBackup(dir string) (string, error) {
	backupDir, err := os.MkdirTemp(dir, backupDirPrefix)
	if err != nil {
		return "", err
	}
	return backupDir, forEachFileSuffix(func(suffix string) error {
		return os.Rename(filepath.Join(dir, FileName+suffix), filepath.Join(backupDir, FileName+suffix))
	})
}

// forEachFileSuffix calls visit with the file suffix of the database, its log and the log's index.
// It ignores fs.ErrNotExist.
func forEachFileSuffix(visit func(suffix string) error) error {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := visit(suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

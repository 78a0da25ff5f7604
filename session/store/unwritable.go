package store

import (
	"database/sql"
	"errors"
	"net/url"
	"runtime"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// IsDiskFull reports whether err is a write that failed for lack of space or quota. SQLite reports
// an exceeded quota as it does any other failed write, so those count too.
func IsDiskFull(err error) bool {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() {
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE:
			return true
		}
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// isUnwritable reports whether err may mean that SQLite could not create the write-ahead log or its
// index, which even a read-only connection needs.
func isUnwritable(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && (cause.Code()&0xff == sqlite3.SQLITE_CANTOPEN || cause.Code()&0xff == sqlite3.SQLITE_READONLY) || IsDiskFull(err)
}

// openUnlockedPool opens the database at path for reading without creating a file. It takes no lock,
// so use it only when the directory is unwritable, which rules out a writer.
func openUnlockedPool(path string) (*sql.DB, error) {
	if !hasNonEmptyWAL(path) {
		return openPoolWithSettings(path, url.Values{"mode": {"ro"}, "immutable": {"1"}})
	}
	// An immutable connection would ignore the commits in the log. In exclusive mode SQLite reads
	// them, and keeps the log's index in memory.
	vfs := "unix-none"
	if runtime.GOOS == "windows" {
		vfs = "win32-none"
	}
	return openPoolWithSettings(path, url.Values{"mode": {"ro"}, "vfs": {vfs}, "_pragma": {"locking_mode(EXCLUSIVE)"}})
}

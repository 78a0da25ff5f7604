package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// applicationID marks a file as a profile: "HPot".
const applicationID = 0x48506f74

// openPool opens the database at path in SQLite's mode "ro" or "rw". The pragmas are in the DSN, so
// that they apply to every connection of the pool.
func openPool(path, mode string) (*sql.DB, error) {
	return openPoolWithSettings(path, url.Values{"mode": {mode}, "_pragma": {
		busyTimeoutPragma, "synchronous(FULL)", "fullfsync(ON)", "checkpoint_fullfsync(ON)", "secure_delete(ON)",
		// A short log is soon rewritten in place, which syncs faster than one that grows.
		"wal_autocheckpoint(256)",
	}})
}

func openPoolWithSettings(path string, settings url.Values) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	return sql.Open("sqlite", dsn.String())
}

const busyTimeoutPragma = "busy_timeout(5000)"

// readSchemaVersion returns the schema version of db, or ErrDamaged or ErrNewerFormat if it is unsupported.
func readSchemaVersion(db *sql.DB) (int, error) {
	var application, version int
	err := db.QueryRow("SELECT * FROM pragma_application_id, pragma_user_version").Scan(&application, &version)
	switch {
	case err != nil:
		return 0, err
	case application != applicationID || version < 1:
		return 0, fmt.Errorf("%w: not a profile database (application id %#x, format %d)", ErrDamaged, application, version)
	case version > len(migrations):
		return 0, fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewerFormat, version, len(migrations))
	}
	return version, nil
}

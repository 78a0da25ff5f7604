package store

import (
	"database/sql"
	"fmt"

	"github.com/fxamacker/cbor/v2"
)

// A migration changes tables and records inside the transaction that upgrades a profile. It must
// declare the record layouts that it reads and writes, since the program's types keep changing.
type migration func(tx *sql.Tx) error

// migrations[n] upgrades format n to n+1. Append to it, and never edit a released migration.
var migrations = []migration{migrateToFormat1, migrateToFormat2}

// CurrentFormat is the version of the profiles that this program writes.
func CurrentFormat() int { return len(migrations) }

// migrate upgrades db from the given format to the current one, in one transaction.
func migrate(db *sql.DB, from int) error {
	if from == CurrentFormat() {
		return nil
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it has nothing to undo after a commit
	for format := from; format < CurrentFormat(); format++ {
		if err := migrations[format](tx); err != nil {
			return fmt.Errorf("upgrading from format %d: %w", format, err)
		}
	}
	if _, err := tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, CurrentFormat())); err != nil {
		return err
	}
	return tx.Commit()
}

// rewriteRecords replaces the value and checksum of each live record whose group and name match
// the GLOB patterns groupPattern and namePattern, such as "channel/*" and "exit". Open has
// verified the old checksums.
func rewriteRecords(tx *sql.Tx, groupPattern, namePattern string, rewrite func(value []byte) ([]byte, error)) error {
	rows, err := tx.Query("SELECT id, grp, name, value FROM records WHERE grp GLOB ? AND name GLOB ?", groupPattern, namePattern)
	if err != nil {
		return err
	}
	defer rows.Close()
	var changes []recordChange
	for rows.Next() {
		var c recordChange
		if err := rows.Scan(&c.row, &c.group, &c.name, &c.value); err != nil {
			return err
		}
		if c.value, err = rewrite(c.value); err != nil {
			return fmt.Errorf("rewriting record %q of group %q: %w", c.name, c.group, err)
		}
		changes = append(changes, c)
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for _, c := range changes {
		if _, err := tx.Exec("UPDATE records SET value = ?, checksum = ? WHERE id = ?", c.value, c.checksum(), c.row); err != nil {
			return err
		}
	}
	return nil
}

func migrateToFormat1(tx *sql.Tx) error {
	_, err := tx.Exec(`CREATE TABLE records (
		id       INTEGER PRIMARY KEY,
		grp      TEXT NOT NULL,
		name     TEXT NOT NULL,
		value    BLOB NOT NULL,
		checksum INTEGER NOT NULL
	) STRICT;
	CREATE TABLE sessions (
		seq     INTEGER PRIMARY KEY,
		id      TEXT NOT NULL UNIQUE,
		network TEXT NOT NULL,
		alias   TEXT NOT NULL,
		words   TEXT NOT NULL,
		body    BLOB NOT NULL
	) STRICT;
	CREATE TABLE games (
		seq     INTEGER PRIMARY KEY,
		session INTEGER NOT NULL,
		id      INTEGER NOT NULL,
		net     INTEGER NOT NULL,
		words   TEXT NOT NULL,
		body    BLOB NOT NULL,
		UNIQUE (session, id)
	) STRICT;
	-- Searches and sums scan this narrow copy, and never read the bodies.
	CREATE INDEX digest ON games (seq, session, net, words);`)
	return err
}

func migrateToFormat2(tx *sql.Tx) error {
	_, err := tx.Exec(`CREATE TABLE archive (
		session TEXT PRIMARY KEY,
		poll    INTEGER NOT NULL,
		body    BLOB NOT NULL
	) STRICT;
	CREATE INDEX polled ON archive (session) WHERE poll;`)
	if err != nil {
		return err
	}
	if err := rewriteRecords(tx, "profile", "value", listTables); err != nil {
		return err
	}
	return rewriteRecords(tx, "channel/*", "exit", listBidCoins)
}

// listTables rewrites the profile's record from format 1, which has at most one table and one offer,
// to format 2, where both are lists and a question names its session.
func listTables(record []byte) ([]byte, error) {
	const tableKey, questionKey, offerKey, tablesKey, offersKey, sessionKey = 7, 9, 13, 15, 16, 3
	var profile, question map[int]cbor.RawMessage
	if err := cbor.Unmarshal(record, &profile); err != nil {
		return nil, err
	}
	if profile[questionKey] != nil && profile[tableKey] != nil {
		if err := cbor.Unmarshal(profile[questionKey], &question); err != nil {
			return nil, err
		}
		question[sessionKey] = profile[tableKey]
		profile[questionKey], _ = cbor.Marshal(question) // it has just been decoded
	}
	for key, listKey := range map[int]int{tableKey: tablesKey, offerKey: offersKey} {
		if profile[key] != nil {
			profile[listKey], _ = cbor.Marshal([]cbor.RawMessage{profile[key]}) // likewise
			delete(profile, key)
		}
	}
	return cbor.Marshal(profile)
}

// listBidCoins rewrites a channel's exit record from format 1, where each fee bid has one coin, which
// may be empty, to format 2, where it has a list of coins.
func listBidCoins(record []byte) ([]byte, error) {
	const bidsKey, coinKey, coinsKey = 7, 1, 5
	var exit map[int]cbor.RawMessage
	if err := cbor.Unmarshal(record, &exit); err != nil || exit[bidsKey] == nil {
		return record, err
	}
	var bids map[[32]byte]map[int]cbor.RawMessage
	if err := cbor.Unmarshal(exit[bidsKey], &bids); err != nil {
		return nil, err
	}
	for _, bid := range bids {
		var coin struct {
			Amount uint64 `cbor:"3,keyasint"`
		}
		if err := cbor.Unmarshal(bid[coinKey], &coin); err != nil {
			return nil, err
		}
		if coin.Amount > 0 {
			bid[coinsKey], _ = cbor.Marshal([]cbor.RawMessage{bid[coinKey]}) // it has just been decoded
		}
		delete(bid, coinKey)
	}
	exit[bidsKey], _ = cbor.Marshal(bids) // likewise
	return cbor.Marshal(exit)
}

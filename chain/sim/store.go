package sim

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"hotpotato/engine/chia"
)

const (
	storeFile = "chain.db"

	// The exclusive lock keeps a second process from farming the same chain.
	storePragmas = "_pragma=locking_mode(EXCLUSIVE)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_txlock=immediate"
)

// migrations[i] converts a database of format i to format i+1. A new database has format 0.
var migrations = []string{
	`CREATE TABLE chain (genesis TEXT NOT NULL, born INTEGER NOT NULL, height INTEGER NOT NULL, branch INTEGER NOT NULL) STRICT;
	CREATE TABLE blocks (height INTEGER PRIMARY KEY, block BLOB NOT NULL) STRICT`,
	`ALTER TABLE chain ADD COLUMN rules TEXT NOT NULL DEFAULT 'free'`,
}

// store keeps a ledger in SQLite. An idle block rewrites one row and adds none.
type store struct{ db *sql.DB }

// openStore returns the ledger stored in dir, or fresh if dir had none.
func openStore(dir string, fresh *ledger) (*store, *ledger, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.Join(dir, storeFile))+"?"+storePragmas)
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(1)
	s := &store{db: db}
	var l *ledger
	err = s.transact(func(tx *sql.Tx) (err error) {
		if err = migrate(tx, fresh); err == nil {
			l, err = loadLedger(tx)
		}
		if err == nil && l.rules != fresh.rules {
			err = fmt.Errorf("it has %s rules, not %s: run it with %[1]s rules, or use another directory", l.rules, fresh.rules)
		}
		return err
	})
	if err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return s, l, nil
}

func migrate(tx *sql.Tx, fresh *ledger) error {
	var version int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("it has format %d, and this program reads format %d", version, len(migrations))
	}
	script := fmt.Sprintf("%s; PRAGMA user_version = %d", strings.Join(migrations[version:], ";"), len(migrations))
	if _, err := tx.Exec(script); err != nil || version > 0 {
		return err
	}
	_, err := tx.Exec("INSERT INTO chain VALUES (?, ?, 0, 0, ?)", fresh.genesis.String(), fresh.genesisTime, fresh.rules.String())
	return err
}

func loadLedger(tx *sql.Tx) (*ledger, error) {
	l := newLedger(chia.Hash{}, 0, FreeRules)
	var text, rules []byte
	row := tx.QueryRow("SELECT genesis, born, height, branch, rules FROM chain")
	if err := row.Scan(&text, &l.genesisTime, &l.height, &l.branch, &rules); err != nil {
		return nil, err
	}
	if err := errors.Join(l.genesis.UnmarshalText(text), l.rules.UnmarshalText(rules)); err != nil {
		return nil, err
	}
	rows, err := tx.Query("SELECT block FROM blocks ORDER BY height")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var b block
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &b); err != nil {
			return nil, err
		}
		l.add(&b)
	}
	return l, rows.Err()
}

// save stores update durably and atomically.
func (s *store) save(update ledgerUpdate) error {
	return s.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM blocks WHERE height > ?", update.keepHeight); err != nil {
			return err
		}
		if update.block != nil {
			text, err := json.Marshal(update.block)
			if err != nil {
				return err
			}
			if _, err := tx.Exec("INSERT INTO blocks VALUES (?, ?)", update.block.Height, text); err != nil {
				return err
			}
		}
		_, err := tx.Exec("UPDATE chain SET height = ?, branch = ?", update.height, update.branch)
		return err
	})
}

func (s *store) transact(work func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // err is the error to report
		return err
	}
	return tx.Commit()
}

package tower

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/fxamacker/cbor/v2"
	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/puzzles"
)

const (
	databaseFileName = "tower.db"
	lockFileName     = "tower.lock"
	storePragmas     = "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_pragma=busy_timeout(5000)&_txlock=immediate"
	maxReaderCount   = 4

	schemaVersion = 1
	// A sequence number is big-endian, since it may exceed SQLite's integers. Backups have their own
	// table, so that an update rewrites one page.
	schema = `
		CREATE TABLE IF NOT EXISTS records (
			id BLOB NOT NULL UNIQUE, coin_id BLOB NOT NULL, parameters BLOB NOT NULL,
			sequence BLOB NOT NULL, proof BLOB NOT NULL, sealed_state BLOB
		) STRICT;
		CREATE INDEX IF NOT EXISTS records_by_coin ON records (coin_id);
		CREATE TABLE IF NOT EXISTS backups (id BLOB PRIMARY KEY, backup BLOB NOT NULL) STRICT;
		CREATE TABLE IF NOT EXISTS tower (genesis BLOB NOT NULL, bids BLOB NOT NULL) STRICT;
		PRAGMA user_version = 1`
)

// A storedRecord is one player's record of one channel, without its backup.
type storedRecord struct {
	id          recordID
	coinID      chia.Hash
	parameters  parameters
	proof       puzzles.StateProof
	sealedState []byte
}

// A store keeps records in SQLite. Readers have their own connections, so that a break does not wait
// for clients' writes.
type store struct {
	lock           *flock.Flock
	writer, reader *sql.DB
}

// openStore locks directory. It refuses records that were made on another chain than genesis.
func openStore(directory string, genesis chia.Hash) (_ *store, err error) {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, err
	}
	s := &store{lock: flock.New(filepath.Join(directory, lockFileName))}
	if isLocked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !isLocked {
		return nil, errors.New("another tower is using the directory")
	}
	path := filepath.Join(directory, databaseFileName)
	// sql.Open fails only for an unknown driver.
	s.writer, _ = sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+storePragmas)
	s.reader, _ = sql.Open("sqlite", "file:"+url.PathEscape(path)+"?_pragma=busy_timeout(5000)&_pragma=query_only(1)")
	s.writer.SetMaxOpenConns(1)
	s.reader.SetMaxOpenConns(maxReaderCount)
	s.reader.SetMaxIdleConns(maxReaderCount)
	if err := s.initialize(path, genesis); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) initialize(path string, genesis chia.Hash) error {
	// The file holds keys, and SQLite gives its other files the same mode.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	file.Close()
	return s.write(func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > schemaVersion {
			return fmt.Errorf("%s has format %d, and this program reads up to %d", databaseFileName, version, schemaVersion)
		}
		if _, err := tx.Exec(schema); err != nil {
			return err
		}
		var storedGenesis []byte
		err := tx.QueryRow("SELECT genesis FROM tower").Scan(&storedGenesis)
		if errors.Is(err, sql.ErrNoRows) {
			_, err = tx.Exec("INSERT INTO tower VALUES (?, ?)", genesis[:], encode(bidsByCoin{}))
		} else if err == nil && string(storedGenesis) != string(genesis[:]) {
			err = fmt.Errorf("its records are of the chain with genesis 0x%x, and the node has %s", storedGenesis, genesis)
		}
		return err
	})
}

func (s *store) close() error {
	return errors.Join(s.reader.Close(), s.writer.Close(), s.lock.Unlock())
}

// write runs change in one durable transaction.
func (s *store) write(change func(*sql.Tx) error) error {
	tx, err := s.writer.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func encodeSequence(sequence uint64) []byte { return binary.BigEndian.AppendUint64(nil, sequence) }

func insertRecord(tx *sql.Tx, record storedRecord, backup []byte) error {
	_, err := tx.Exec("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", record.id[:], record.coinID[:], encode(record.parameters),
		encodeSequence(record.proof.Sequence), encode(record.proof), record.sealedState)
	if err != nil {
		return err
	}
	return replaceBackup(tx, record.id, backup)
}

// updateRecord fails unless the record exists, with no later state than update's.
func updateRecord(tx *sql.Tx, id recordID, update Update) error {
	result, err := tx.Exec("UPDATE records SET sequence = ?1, proof = ?2, sealed_state = ?3 WHERE id = ?4 AND sequence <= ?1",
		encodeSequence(update.Proof.Sequence), encode(update.Proof), update.SealedState, id[:])
	if err != nil {
		return err
	}
	if rowCount, _ := result.RowsAffected(); rowCount == 0 {
		return fmt.Errorf("the record was deleted or passed state %d during the request", update.Proof.Sequence)
	}
	return replaceBackup(tx, id, update.Backup)
}

func replaceBackup(tx *sql.Tx, id recordID, backup []byte) (err error) {
	if len(backup) > 0 {
		_, err = tx.Exec("INSERT OR REPLACE INTO backups VALUES (?, ?)", id[:], backup)
	}
	return err
}

// deleteChannels deletes both players' records of each coin, and returns them.
func (s *store) deleteChannels(coinIDs []chia.Hash) (deleted []storedRecord, err error) {
	err = s.write(func(tx *sql.Tx) error {
		for _, coinID := range coinIDs {
			err := visitRecords(tx, func(record storedRecord) { deleted = append(deleted, record) }, "WHERE coin_id = ?", coinID[:])
			if err != nil {
				return err
			}
			if _, err := tx.Exec("DELETE FROM backups WHERE id IN (SELECT id FROM records WHERE coin_id = ?)", coinID[:]); err != nil {
				return err
			}
			if _, err := tx.Exec("DELETE FROM records WHERE coin_id = ?", coinID[:]); err != nil {
				return err
			}
		}
		return nil
	})
	return deleted, err
}

// A querier is a database or a transaction.
type querier interface {
	Query(query string, arguments ...any) (*sql.Rows, error)
}

func visitRecords(db querier, visit func(storedRecord), condition string, arguments ...any) error {
	rows, err := db.Query("SELECT id, coin_id, parameters, proof, sealed_state FROM records "+condition, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var record storedRecord
		var id, coinID, params, proof []byte
		if err := rows.Scan(&id, &coinID, &params, &proof, &record.sealedState); err != nil {
			return err
		}
		copy(record.id[:], id)
		copy(record.coinID[:], coinID)
		if err := errors.Join(decoder.Unmarshal(params, &record.parameters), decoder.Unmarshal(proof, &record.proof)); err != nil {
			return fmt.Errorf("decoding the record of coin %s: %w", record.coinID, err)
		}
		visit(record)
	}
	return rows.Err()
}

func (s *store) readRecord(id recordID) (found storedRecord, err error) {
	err = visitRecords(s.reader, func(record storedRecord) { found = record }, "WHERE id = ?", id[:])
	if err == nil && found.id != id {
		err = ErrUnknownChannel
	}
	return found, err
}

func (s *store) listChannelRecords(coinID chia.Hash) (records []storedRecord, err error) {
	err = visitRecords(s.reader, func(record storedRecord) { records = append(records, record) }, "WHERE coin_id = ?", coinID[:])
	return records, err
}

// readBackup returns nil if there is none.
func (s *store) readBackup(id recordID) (backup []byte, err error) {
	if err = s.reader.QueryRow("SELECT backup FROM backups WHERE id = ?", id[:]).Scan(&backup); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return backup, err
}

// bidsByCoin has the bids of the last block, by the id of the coin that each is for.
type bidsByCoin = map[chia.Hash]fees.Bid

func (s *store) readBids() (bids bidsByCoin, err error) {
	var encoded []byte
	if err := s.reader.QueryRow("SELECT bids FROM tower").Scan(&encoded); err != nil {
		return nil, err
	}
	err = cbor.Unmarshal(encoded, &bids)
	return bids, err
}

func (s *store) writeBids(bids bidsByCoin) error {
	_, err := s.writer.Exec("UPDATE tower SET bids = ?", encode(bids))
	return err
}

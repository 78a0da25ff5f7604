package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
)

// A dbWriter is the one connection that writes a profile. It begins and ends transactions with
// prepared statements, since sql.Tx would start a goroutine and parse BEGIN and COMMIT each time.
type dbWriter struct {
	path     string
	identity fileIdentity
	db       *sql.DB
	conn     *sql.Conn

	beginTx, commitTx, putRecord, deleteRecord, putSession, putGame, putArchiveEntry *sql.Stmt

	statements []*sql.Stmt
}

const putRecordSQL = "REPLACE INTO records VALUES (?, ?, ?, ?, ?)"

// openWriter opens the database at path for writing, and upgrades it from the given format.
func openWriter(path string, format int) (*dbWriter, error) {
	db, err := openPool(path, "rw")
	if err != nil {
		return nil, err
	}
	w := &dbWriter{path: path, db: db}
	if err = migrate(db, format); err == nil {
		err = w.prepare()
	}
	if err == nil {
		err = w.exec("SELECT 1 FROM records LIMIT 1") // the first read creates the log
	}
	if err == nil {
		w.identity, err = statFiles(path)
	}
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

func (w *dbWriter) prepare() (err error) {
	if w.conn, err = w.db.Conn(context.Background()); err != nil {
		return err
	}
	for statement, query := range map[**sql.Stmt]string{
		&w.beginTx:         "BEGIN IMMEDIATE",
		&w.commitTx:        "COMMIT",
		&w.deleteRecord:    "DELETE FROM records WHERE id = ?",
		&w.putRecord:       putRecordSQL,
		&w.putArchiveEntry: "REPLACE INTO archive VALUES (?, ?, ?)",
		&w.putSession: `INSERT INTO sessions (id, network, alias, words, body) VALUES (?, ?, ?, ?, ?) ON CONFLICT
			DO UPDATE SET network = excluded.network, alias = excluded.alias, words = excluded.words, body = excluded.body`,
		&w.putGame: `INSERT INTO games (session, id, net, words, body)
			VALUES ((SELECT seq FROM sessions WHERE id = ?), ?, ?, ?, ?) ON CONFLICT
			DO UPDATE SET net = excluded.net, words = excluded.words, body = excluded.body`,
	} {
		if *statement, err = w.conn.PrepareContext(context.Background(), query); err != nil {
			return err
		}
		w.statements = append(w.statements, *statement)
	}
	return nil
}

func (w *dbWriter) commit(changes []recordChange, batch Batch) error {
	if len(changes)+len(batch.Sessions)+len(batch.Games)+len(batch.Archive) > 0 {
		if err := w.writeTransaction(changes, batch); err != nil {
			_ = w.exec("ROLLBACK") // fails if SQLite has already rolled back
			return fmt.Errorf("cannot save the profile: %w", classifyCorruption(err))
		}
	}
	return nil
}

func (w *dbWriter) writeTransaction(changes []recordChange, batch Batch) error {
	_, err := w.beginTx.Exec()
	execStatement := func(statement *sql.Stmt, arguments ...any) {
		if err == nil {
			_, err = statement.Exec(arguments...)
		}
	}
	for _, c := range changes {
		if c.deleted {
			execStatement(w.deleteRecord, c.row)
		} else {
			execStatement(w.putRecord, c.row, c.group, c.name, c.value, c.checksum())
		}
	}
	for _, entry := range batch.Archive {
		execStatement(w.putArchiveEntry, entry.Session, entry.Poll, compress(entry.Body))
	}
	if err == nil {
		err = w.putSessions(batch.Sessions)
	}
	if err == nil {
		err = w.putGames(batch.Games)
	}
	execStatement(w.commitTx)
	return err
}

func (w *dbWriter) putSessions(sessions []Session) error {
	for _, session := range sessions {
		columns, err := encodeSessionRow(session)
		if err == nil {
			err = w.updateVoidGames(session)
		}
		if err == nil {
			_, err = w.putSession.Exec(columns...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *dbWriter) putGames(games []Game) error {
	for _, game := range games {
		columns, err := game.encodeRow()
		if err == nil {
			_, err = w.putGame.Exec(columns...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c recordChange) checksum() int64 {
	return int64(crc32.Update(crc32.ChecksumIEEE([]byte(c.group+"\x00"+c.name+"\x00")), crc32.IEEETable, c.value))
}

func (w *dbWriter) exec(query string, arguments ...any) error {
	_, err := w.conn.ExecContext(context.Background(), query, arguments...)
	return err
}

// query calls scan for each row of the result.
func (w *dbWriter) query(query string, scan func(*sql.Rows) error, arguments ...any) error {
	rows, err := w.conn.QueryContext(context.Background(), query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		err = scan(rows)
	}
	return cmp.Or(err, rows.Err())
}

func (w *dbWriter) close() (err error) {
	for _, statement := range w.statements {
		err = errors.Join(err, statement.Close())
	}
	if w.conn != nil {
		err = errors.Join(err, w.conn.Close())
	}
	return errors.Join(err, w.db.Close())
}

package store

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Scrub removes every earlier value of the live records from the profile's files. It fails without
// waiting if a reader of the history is using the write-ahead log, and can then be retried.
func (s *Store) Scrub() error {
	if s.writer == nil {
		return nil
	}
	// secure_delete zeroes freed cells and pages, but not the copies that rebalancing leaves in the
	// unused part of a live page. Emptying the table frees all of its pages.
	err := replaceRecords(s.writer.conn, s.listRecords())
	if err == nil {
		err = s.writer.truncateLog()
	}
	if err != nil {
		return fmt.Errorf("cannot erase old records from the profile: %w", classifyCorruption(err))
	}
	return nil
}

func (w *dbWriter) truncateLog() error {
	if err := w.exec("PRAGMA busy_timeout(0)"); err != nil {
		return err
	}
	var isBusy bool
	err := w.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&isBusy, new(int), new(int))
	if err == nil && isBusy {
		err = errors.New("a reader is using the write-ahead log")
	}
	// verifyFiles would otherwise take the shorter log for an overwrite.
	if current, statErr := statFiles(w.path); statErr == nil && os.SameFile(current.log, w.identity.log) {
		w.identity.log = current.log
	}
	return errors.Join(err, w.exec("PRAGMA "+busyTimeoutPragma))
}

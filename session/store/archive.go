package store

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// An ArchiveEntry is what is kept of one finished session. Entries are never deleted, and Open does
// not read them.
type ArchiveEntry struct {
	Session string
	// Poll selects the entry for [PolledEntries].
	Poll bool
	// Body is nil in a loaded entry whose checksum does not match.
	Body []byte
}

// An ArchiveFilter selects the entries that [Store.LoadArchive] returns.
type ArchiveFilter int

// The filters.
const (
	AllEntries ArchiveFilter = iota
	PolledEntries
)

// Entries that cannot go in the archive table are kept as records in these groups, by session id:
// all entries of a store in memory, and those committed while the table is damaged. Load omits them.
const (
	fallbackGroupPrefix   = "archive:"
	polledFallbackGroup   = fallbackGroupPrefix + "polled"
	unpolledFallbackGroup = fallbackGroupPrefix + "unpolled"
)

func isFallbackGroup(group string) bool { return strings.HasPrefix(group, fallbackGroupPrefix) }

// usesFallback reports whether entries go in the fallback groups. Once any has, all later ones do,
// so a fallback record is always newer than the table's row for the same session.
func (s *Store) usesFallback() bool {
	return s.writer == nil || len(s.groups[polledFallbackGroup])+len(s.groups[unpolledFallbackGroup]) > 0
}

// moveArchiveToFallback returns batch with its archive entries as records of the fallback groups.
func (s *Store) moveArchiveToFallback(batch Batch) Batch {
	groups := map[string]Records{}
	maps.Copy(groups, batch.Groups)
	polled, unpolled := s.loadGroup(polledFallbackGroup), s.loadGroup(unpolledFallbackGroup)
	for _, entry := range batch.Archive {
		delete(polled, entry.Session)
		delete(unpolled, entry.Session)
		if entry.Poll {
			polled[entry.Session] = entry.Body
		} else {
			unpolled[entry.Session] = entry.Body
		}
	}
	groups[polledFallbackGroup], groups[unpolledFallbackGroup] = polled, unpolled
	batch.Groups, batch.Archive = groups, nil
	return batch
}

// LoadArchive returns the committed entries that match filter, in no particular order. If the table
// is damaged it returns an error together with the entries that could be read.
func (s *Store) LoadArchive(filter ArchiveFilter) (entries []ArchiveEntry, err error) {
	polled, unpolled := s.loadGroup(polledFallbackGroup), s.loadGroup(unpolledFallbackGroup)
	if s.writer != nil {
		if entries, err = s.writer.readArchive(filter); err != nil {
			err = fmt.Errorf("cannot read the archive: %w", classifyCorruption(err))
		}
		entries = slices.DeleteFunc(entries, func(e ArchiveEntry) bool { return polled[e.Session] != nil || unpolled[e.Session] != nil })
	}
	for session, body := range polled {
		entries = append(entries, ArchiveEntry{Session: session, Poll: true, Body: body})
	}
	if filter == AllEntries {
		for session, body := range unpolled {
			entries = append(entries, ArchiveEntry{Session: session, Body: body})
		}
	}
	return entries, err
}

func (w *dbWriter) readArchive(filter ArchiveFilter) (entries []ArchiveEntry, err error) {
	query := "SELECT session, poll, body FROM archive"
	if filter == PolledEntries {
		query += " INDEXED BY polled WHERE poll"
	}
	err = w.query(query, func(rows *sql.Rows) error {
		var entry ArchiveEntry
		var compressed []byte
		if err := rows.Scan(&entry.Session, &entry.Poll, &compressed); err != nil {
			return err
		}
		entry.Body = decompress(compressed)
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

// compress removes the hashes and keys that a body repeats, and adds gzip's CRC-32.
func compress(body []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(body) // writes to a bytes.Buffer cannot fail
	_ = writer.Close()
	return compressed.Bytes()
}

// decompress returns nil if compressed is damaged.
func decompress(compressed []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil
	}
	body, err := io.ReadAll(reader)
	if err != nil {
		return nil
	}
	return body
}

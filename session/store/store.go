// Package store keeps a player's profile in one SQLite file: the live state as small named
// records, the archive of finished sessions, and the history of sessions and games.
//
// One process at a time holds a profile as a Store. Any number may read its History meanwhile.
package store

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/gofrs/flock"
)

// Records are the values of one group, by name.
type Records = map[string][]byte

// A Batch is the content of one atomic commit.
type Batch struct {
	// Groups holds all the current records of each group that may have changed. A record that is
	// no longer listed is deleted, and so is a group with none. Other groups stay as they are.
	Groups map[string]Records
	// Sessions and Games are added to the history, or replace the entries with the same ids. The
	// games of a session whose receipt ends in phase Failed are reported as cancelled.
	Sessions []Session
	Games    []Game
	// Archive entries are added, or replace those of the same sessions.
	Archive []ArchiveEntry
}

// A Store is an open profile. It is not safe for concurrent use.
type Store struct {
	groups     map[string]map[string]record
	lastRow    int64
	writer     *dbWriter // nil in memory, as is lock
	lock       *flock.Flock
	lockedFile fs.FileInfo // of lock, once it has been read
	history    *History
}

// A record is a value as last committed, and the row that holds it.
type record struct {
	row   int64
	value []byte
	// writeCount counts its writes since the store was opened.
	writeCount int
}

// relocationWriteCount is the write at which a record moves to a new last row. The records that change
// with every move then share a page, and a commit rewrites no page of keys, hellos or contacts.
const relocationWriteCount = 16

type recordChange struct {
	group, name string
	record
	deleted bool
}

// NewInMemory returns an in-memory store. It holds records and the archive, but no history.
func NewInMemory() *Store { return &Store{groups: map[string]map[string]record{}, history: &History{}} }

// Load returns the records of every group as last committed.
func (s *Store) Load() map[string]Records {
	groups := make(map[string]Records, len(s.groups))
	for group := range s.groups {
		if !isFallbackGroup(group) {
			groups[group] = s.loadGroup(group)
		}
	}
	return groups
}

func (s *Store) loadGroup(group string) Records {
	records := make(Records, len(s.groups[group]))
	for name, record := range s.groups[group] {
		records[name] = bytes.Clone(record.value)
	}
	return records
}

// Commit writes what differs from the last commit, and returns once it is durable.
// After an error the store is unchanged, and batch may be retried. A retry after ErrDamaged fails
// again.
func (s *Store) Commit(batch Batch) error {
	if len(batch.Archive) == 0 {
		return s.commit(batch)
	}
	if !s.usesFallback() {
		if err := s.commit(batch); !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	return s.commit(s.moveArchiveToFallback(batch))
}

func (s *Store) commit(batch Batch) error {
	changes := make([]recordChange, 0, 8) // enough for an update
	for group, records := range batch.Groups {
		changes = s.appendChanges(changes, group, records)
	}
	if s.writer != nil {
		if err := s.writer.commit(changes, batch); err != nil {
			return err
		}
	}
	for _, c := range changes {
		s.apply(c)
	}
	return nil
}

func (s *Store) appendChanges(changes []recordChange, group string, records Records) []recordChange {
	stored := s.groups[group]
	for name, old := range stored {
		if _, listed := records[name]; !listed {
			changes = append(changes, recordChange{group: group, name: name, record: old, deleted: true})
		}
	}
	for name, value := range records {
		old, exists := stored[name]
		if exists && bytes.Equal(old.value, value) {
			continue
		}
		updated := record{row: old.row, value: append([]byte{}, value...), writeCount: old.writeCount + 1}
		isRelocated := updated.writeCount == relocationWriteCount
		if isRelocated {
			changes = append(changes, recordChange{group: group, name: name, record: old, deleted: true})
		}
		if !exists || isRelocated {
			s.lastRow++
			updated.row = s.lastRow
		}
		changes = append(changes, recordChange{group: group, name: name, record: updated})
	}
	return changes
}

func (s *Store) apply(c recordChange) {
	if c.deleted {
		if delete(s.groups[c.group], c.name); len(s.groups[c.group]) == 0 {
			delete(s.groups, c.group)
		}
		return
	}
	if s.groups[c.group] == nil {
		s.groups[c.group] = map[string]record{}
	}
	s.groups[c.group][c.name] = c.record
	s.lastRow = max(s.lastRow, c.row)
}

// History reads what has been committed. Unlike the Store, it may be used from any goroutine.
func (s *Store) History() *History { return s.history }

// Close releases the profile.
func (s *Store) Close() error {
	if s.writer == nil {
		return nil
	}
	return errors.Join(s.history.Close(), s.writer.close(), s.lock.Unlock())
}

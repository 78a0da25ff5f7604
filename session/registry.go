package session

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/session/api"
	"hotpotato/session/notices"
	"hotpotato/session/store"
	"hotpotato/session/table"
)

// A registry holds a player's sessions: those at a table, and those that finish in the background.
type registry struct {
	*services
	drivers []*driver // oldest first
	byID    map[string]*driver
	// byPeerID has each peer's drivers, oldest first.
	byPeerID map[string][]*driver
	// occupiedTables has the drivers that occupy a table, as of their last advance.
	occupiedTables map[*driver]struct{}
	// dirty has the drivers with input whose outcome is not yet stored and sent.
	dirty []*driver
}

func newRegistry(s *services) *registry {
	return &registry{services: s, byID: map[string]*driver{}, byPeerID: map[string][]*driver{}, occupiedTables: map[*driver]struct{}{}}
}

func (r *registry) load(groups map[string]store.Records) error {
	for id := range listSessionIDs(groups) {
		records, err := decodeSessionRecords(groups, id)
		var restored *table.Session
		if err == nil {
			restored, err = table.Restore(r.tableConfig, records, time.Now())
		}
		if errors.Is(err, protocol.ErrUnknownVersion) {
			return fmt.Errorf("reading session %s: %w: %w", id, store.ErrNewerFormat, err)
		} else if err != nil {
			return fmt.Errorf("reading session %s: %w: %w", id, store.ErrDamaged, err)
		}
		d := r.add(restored)
		d.atTable, d.resumed = slices.Contains(r.profile.Tables, id), true
		r.updateOccupancy(d)
	}
	return nil
}

// add returns a driver for session, in the background and not started.
func (r *registry) add(session *table.Session) *driver {
	d := &driver{services: r.services, session: session}
	d.markDirty = func() { r.dirty = append(r.dirty, d) }
	d.edit().SetLossLimit(r.profile.Settings.LossLimit)
	r.drivers, r.byID[session.ID] = insertByStartTime(r.drivers, d), d
	r.indexPeer(d)
	return d
}

func (r *registry) remove(d *driver) {
	r.drivers = deleteDriver(r.drivers, d)
	delete(r.byID, d.session.ID)
	r.unindexPeer(d)
}

// indexPeer must follow a change of the peer's id.
func (r *registry) indexPeer(d *driver) {
	r.unindexPeer(d)
	d.indexedPeerID = d.session.Peer.ID
	r.byPeerID[d.indexedPeerID] = insertByStartTime(r.byPeerID[d.indexedPeerID], d)
}

func (r *registry) unindexPeer(d *driver) {
	id := d.indexedPeerID
	if r.byPeerID[id] = deleteDriver(r.byPeerID[id], d); len(r.byPeerID[id]) == 0 {
		delete(r.byPeerID, id)
	}
}

func insertByStartTime(drivers []*driver, d *driver) []*driver {
	index, _ := slices.BinarySearchFunc(drivers, d, func(a, b *driver) int { return a.session.Started.Compare(b.session.Started) })
	return slices.Insert(drivers, index, d)
}

func deleteDriver(drivers []*driver, d *driver) []*driver {
	return slices.DeleteFunc(drivers, func(other *driver) bool { return other == d })
}

func (r *registry) updateOccupancy(d *driver) {
	if _, wasOccupying := r.occupiedTables[d]; wasOccupying == d.occupiesTable() {
		return
	}
	if d.occupiesTable() {
		r.occupiedTables[d] = struct{}{}
	} else {
		delete(r.occupiedTables, d)
	}
	r.views.invalidate()
}

// addAtTable starts a new session. It clears all notices but those of the other tables and of ongoing faults.
func (r *registry) addAtTable(session *table.Session) *driver {
	r.inbox.removeIf(func(notice notices.Notice) bool {
		return r.findTable(notice.SessionID) == nil && (!r.isLive(notice.SessionID) || !slices.Contains(ongoingFaultTopics, notice.Topic))
	})
	d := r.add(session)
	record := r.profile.edit()
	record.Tables = append(record.Tables, session.ID)
	d.atTable = true
	r.updateOccupancy(d)
	d.start()
	return d
}

// revive restores an archived session in the background, where it returns its money through the
// chain source of wallet.
func (r *registry) revive(archived table.Archived, wallet api.WalletChoice) error {
	revived, err := table.Revive(r.tableConfig, archived, wallet, time.Now())
	if err != nil {
		return err
	}
	if previous := r.byID[revived.ID]; previous != nil {
		r.clearTable(previous)
		r.remove(previous)
		r.dirty = deleteDriver(r.dirty, previous)
	}
	d := r.add(revived)
	d.logf("revived from the archive")
	d.start()
	return nil
}

// clearTable moves d to the background. If its session is unfinished, that goes on chain.
func (r *registry) clearTable(d *driver) {
	if !d.atTable {
		return
	}
	d.atTable = false
	r.updateOccupancy(d)
	d.edit().Abandon()
	record := r.profile.edit()
	record.Tables = slices.DeleteFunc(record.Tables, func(id string) bool { return id == d.session.ID })
	if q := record.Question; q != nil && (q.SessionID == d.session.ID || len(record.Tables) == 0) {
		record.Question = nil
	}
}

// advanceDirty runs the sessions that have had input, and deletes those that are neither guarded nor shown.
func (r *registry) advanceDirty(now time.Time) {
	for _, d := range r.dirty {
		d.advance(now)
		r.updateOccupancy(d)
		if d.isFinished() && r.byID[d.session.ID] == d {
			r.remove(d)
			r.committer.deleteSession(d.session.ID)
		}
	}
}

func (r *registry) clearDirty() {
	for _, d := range r.dirty {
		d.isDirty = false
	}
	clear(r.dirty)
	r.dirty = r.dirty[:0]
}

// findTable returns nil unless the session with this id is at a table.
func (r *registry) findTable(sessionID string) *driver {
	if d := r.byID[sessionID]; d != nil && d.atTable {
		return d
	}
	return nil
}

// isLive reports whether the session with this id is loaded, and not archived.
func (r *registry) isLive(sessionID string) bool {
	d := r.byID[sessionID]
	return d != nil && !d.session.IsArchived()
}

// countOccupiedTables counts the tables with an unfinished session.
func (r *registry) countOccupiedTables() int { return len(r.occupiedTables) }

// isPlaying reports whether a session with peerID is being opened or played off chain.
func (r *registry) isPlaying(peerID string) bool {
	return slices.ContainsFunc(r.byPeerID[peerID], func(d *driver) bool { return d.occupiesTable() && !d.session.IsOnChain() })
}

// adoptWallet moves the sessions on network to the chain source of the profile's wallet, which is
// the one most likely to work.
func (r *registry) adoptWallet(network chia.Network) {
	for _, d := range r.drivers {
		session := d.edit() // it may be waiting to be paid
		if !session.IsArchived() && session.Network == network && !isSameWallet(session.Wallet, r.profile.Wallet) {
			session.SetWallet(r.profile.Wallet)
			d.subscribe()
		}
	}
}

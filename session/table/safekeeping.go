package table

import (
	"encoding/binary"
	"time"

	"hotpotato/engine/puzzles"
	"hotpotato/session/channelbackup"
	"hotpotato/session/transport"
)

const (
	// BackupInterval is the minimum time between two backups of a session.
	BackupInterval = 10 * time.Second
	// backupReturnInterval is the minimum time between two returns of the peer's backup.
	backupReturnInterval = 5 * time.Second

	// peerBackupRecord is among Records.Transport: a sequence number, and the peer's sealed backup.
	peerBackupRecord = "peer backup"
	sequenceSize     = 8
)

// localBackup is the latest backup that this run has sealed.
type localBackup struct {
	sealed     []byte
	sequence   uint64
	sealedAt   time.Time // zero before the first
	needsRetry bool      // the peer has yet to acknowledge it
}

// peerBackup is the backup that we keep for the peer.
type peerBackup struct {
	record          []byte // nil if there is none
	isDue, isQueued bool   // it is to be returned; that is allowed in the next Outbox
	returnedAt      time.Time
}

// SealedBackup returns the latest backup for a tower, or nil. It changes at most once in BackupInterval,
// and may leave once the session's records are stored.
func (s *Session) SealedBackup() []byte { return s.localBackup.sealed }

// SealState returns state as a tower keeps it. The session must not be archived.
func (s *Session) SealState(state puzzles.SignedState) ([]byte, error) {
	return s.getBackupKey().SealState(state)
}

func (s *Session) getBackupKey() channelbackup.Key { return s.channel.BackupKey() }

// updateBackup seals and sends a backup if one is due, and the channel is between hands.
func (s *Session) updateBackup(now time.Time) {
	last := &s.localBackup
	isCurrent := !last.sealedAt.IsZero() && (last.sequence == s.Status.UpdateCount || now.Sub(last.sealedAt) < BackupInterval)
	if isCurrent || s.SeedIndex == nil || !s.usesTransport() {
		return
	}
	records, ok := s.channel.Backup()
	mask := s.config.Contacts.IdentitySeed()
	if !ok || mask == nil {
		return
	}
	backup := channelbackup.Backup{SessionID: s.ID, Started: s.Started, Peer: s.Peer, HandCount: s.Hands.countFinished(), Channel: records}
	sealed, err := s.getBackupKey().SealBackup(backup, *s.SeedIndex, *mask)
	if last.sealedAt = now; err != nil {
		s.effects.logf("no backup of state %d: %v", s.Status.UpdateCount, err)
		return
	}
	last.sealed, last.sequence, last.needsRetry = sealed, s.channel.Status().UpdateCount, true
	s.sendBackup()
}

func (s *Session) sendBackup() {
	if s.localBackup.needsRetry && s.IsActive() {
		s.transport.SendDatagram(transport.Datagram{Type: transport.DatagramBackup, Number: s.localBackup.sequence, Body: s.localBackup.sealed})
	}
}

// receiveDatagram never ends the session: a datagram may be a replay.
func (s *Session) receiveDatagram(datagram transport.Datagram, now time.Time) {
	switch datagram.Type {
	case transport.DatagramBackup:
		s.keepBackup(datagram.Number, datagram.Body)
	case transport.DatagramBackupAck:
		s.localBackup.needsRetry = s.localBackup.needsRetry && datagram.Number < s.localBackup.sequence
	case transport.DatagramCloseRequest:
		s.answerCloseRequest(datagram.Number, now)
	case transport.DatagramCloseOffer, transport.DatagramCloseAcceptance:
		if err := s.receiveCloseSignature(datagram); err != nil {
			s.effects.logf("refused the peer's close: %v", err)
		}
	}
}

// keepBackup replaces the peer's backup only with a later one, so that a replay cannot displace it.
func (s *Session) keepBackup(sequence uint64, sealed []byte) {
	if len(sealed) > channelbackup.MaxSize {
		return
	}
	if record := s.peerBackup.record; len(record) < sequenceSize || sequence > binary.BigEndian.Uint64(record) {
		s.peerBackup.record, s.changed.peerBackup = append(binary.BigEndian.AppendUint64(nil, sequence), sealed...), true
	}
	s.transport.SendDatagram(transport.Datagram{Type: transport.DatagramBackupAck, Number: binary.BigEndian.Uint64(s.peerBackup.record)})
}

// HandleReconnection has the peer's backup returned, whether or not they need it. If they had to ask,
// that would tell us of their loss.
func (s *Session) HandleReconnection(now time.Time) {
	s.peerBackup.isDue = true
	s.queueBackupReturn(now)
}

func (s *Session) queueBackupReturn(now time.Time) {
	if kept := &s.peerBackup; kept.isDue && now.Sub(kept.returnedAt) >= backupReturnInterval {
		if kept.isDue = false; len(kept.record) > sequenceSize && !s.Status.Resolved {
			kept.isQueued, kept.returnedAt = true, now
		}
	}
}

func (s *Session) appendBackupReturn(frames [][]byte) [][]byte {
	if !s.peerBackup.isQueued {
		return frames
	}
	s.peerBackup.isQueued = false
	return append(frames, transport.EncodeReturnedBackup(s.peerBackup.record[sequenceSize:]))
}

// repeatDatagrams accompanies a retransmission. A silent peer may have reconnected with no records.
func (s *Session) repeatDatagrams(now time.Time) {
	s.sendBackup()
	s.requestCloseOffer()
	if s.liveness.isDegraded(now) || !s.liveness.everReceived {
		s.HandleReconnection(now)
	}
}

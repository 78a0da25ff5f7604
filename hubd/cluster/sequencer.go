package cluster

import (
	"encoding/json"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"hotpotato/hubd/hub"
	"hotpotato/hubd/hub/lobby"
)

const (
	// maxMissedHeartbeats counts heartbeats, not time, so that a node that was
	// itself paused does not declare the others dead.
	maxMissedHeartbeats = 6
	submitTimeout       = 2 * maxMissedHeartbeats * hub.TickInterval
	snapshotPartSize    = minNATSPayload / 2
)

type messageKind string

const (
	kindHeartbeat       messageKind = "alive"
	kindSnapshotRequest messageKind = "behind" // alive, and requesting a snapshot
	kindLeave           messageKind = "leaving"
	kindProposal        messageKind = "proposal" // a Command for the leader to sequence
	kindEntry           messageKind = "entry"    // the leader's Command with this Sequence
	kindSnapshot        messageKind = "snapshot" // one Part of the lobby's snapshot as of this Sequence
)

// message is a message on lobbySubject, which every node receives.
type message struct {
	Kind     messageKind `json:"Kind"`
	From     string      `json:"From"`
	Sequence uint64      `json:"Number,omitzero"`

	Command   lobby.Command `json:"Command,omitzero"`
	Time      time.Time     `json:"Time,omitzero"`
	RequestID uint64        `json:"Ticket,omitzero"` // matches an entry to its proposal

	Part   []byte `json:"Part,omitzero"`
	Offset int    `json:"Offset,omitzero"`
	Size   int    `json:"Size,omitzero"`
}

// replica is the state machine that a sequencer applies commands to.
type replica interface {
	Apply(lobby.Command, time.Time)
	Snapshot() lobby.Snapshot
	Restore(lobby.Snapshot)
}

// sequencer makes a node apply the same commands as the others, in the same
// order.
type sequencer struct {
	name    string
	log     *slog.Logger
	publish func([]byte) bool
	replica replica

	mu               sync.Mutex
	missedHeartbeats map[string]int // consecutive heartbeats missed, by node name
	leader           string
	sequence         uint64 // of the last entry applied
	inSync           bool   // no entry has been missed
	stopped          bool
	pendingRequests  map[uint64]chan bool // by request ID
	partialSnapshot  []byte               // the snapshot parts received so far
	snapshotSent     bool                 // a snapshot was sent since the last heartbeat
}

func newSequencer(name string, log *slog.Logger, publish func([]byte) bool) *sequencer {
	return &sequencer{
		name: name, log: log, publish: publish,
		missedHeartbeats: map[string]int{}, leader: name, inSync: true, pendingRequests: map[uint64]chan bool{},
	}
}

// Submit implements [hub.Cluster].
func (s *sequencer) Submit(command lobby.Command) bool {
	requestID, applied := rand.Uint64(), make(chan bool, 1)
	s.mu.Lock()
	switch {
	case s.leader == s.name:
		s.appendEntry(command, 0)
		applied <- true
	case s.inSync && s.send(message{Kind: kindProposal, Command: command, RequestID: requestID}):
		s.pendingRequests[requestID] = applied
	default:
		applied <- false
	}
	s.mu.Unlock()
	select {
	case ok := <-applied:
		return ok
	case <-time.After(submitTimeout):
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.pendingRequests, requestID)
		return false
	}
}

// heartbeat removes the nodes that have timed out and announces this one.
func (s *sequencer) heartbeat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name := range s.missedHeartbeats {
		if s.missedHeartbeats[name]++; s.missedHeartbeats[name] > maxMissedHeartbeats {
			s.log.Warn("node timed out", "node", name)
			delete(s.missedHeartbeats, name)
		}
	}
	s.snapshotSent = false
	s.electLeader()
	s.sendHeartbeat()
}

func (s *sequencer) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.send(message{Kind: kindLeave})
	s.stopped = true
}

func (s *sequencer) receive(data []byte) {
	var m message
	if err := json.Unmarshal(data, &m); err != nil || m.From == "" {
		s.log.Warn("ignored a malformed cluster message", "subject", lobbySubject)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updateMembership(m)
	switch isLeader := s.leader == s.name; {
	case isLeader && m.Kind == kindProposal:
		s.appendEntry(m.Command, m.RequestID)
	case isLeader && m.Kind == kindSnapshotRequest:
		s.sendSnapshot()
	case m.From != s.leader:
	case m.Kind == kindEntry && s.inSync:
		s.applyEntry(m)
	case m.Kind == kindSnapshot && !s.inSync:
		s.receiveSnapshotPart(m)
	}
}

// updateMembership adds or removes the sender of m, and elects a leader if the
// set of nodes changed.
func (s *sequencer) updateMembership(m message) {
	_, known := s.missedHeartbeats[m.From]
	switch s.missedHeartbeats[m.From] = 0; {
	case m.Kind == kindLeave:
		s.log.Info("a node left", "node", m.From)
		delete(s.missedHeartbeats, m.From)
	case known:
		return
	default:
		s.log.Info("found a node", "node", m.From)
	}
	s.electLeader()
	s.sendHeartbeat()
}

func (s *sequencer) nodeNames() []string {
	names := append(slices.Collect(maps.Keys(s.missedHeartbeats)), s.name)
	slices.Sort(names)
	return names
}

func (s *sequencer) electLeader() {
	leader := s.nodeNames()[0]
	if leader == s.leader {
		return
	}
	s.log.Info("new cluster leader", "node", leader, "this_node", s.name)
	s.markOutOfSync()
	if s.leader = leader; leader == s.name {
		// A random start keeps followers from confusing this term's entries with an
		// earlier term's.
		s.sequence, s.inSync = rand.Uint64(), true
	}
}

func (s *sequencer) sendHeartbeat() {
	switch {
	case s.leader == s.name:
		s.appendEntry(lobby.Command{Op: lobby.Tick, Nodes: s.nodeNames()}, 0)
	case s.inSync:
		s.send(message{Kind: kindHeartbeat})
	default:
		s.send(message{Kind: kindSnapshotRequest})
	}
}

// appendEntry assigns command the next sequence number, publishes it and
// applies it. A follower that misses it detects the gap.
func (s *sequencer) appendEntry(command lobby.Command, requestID uint64) {
	s.sequence++
	now := time.Now().UTC() // as the followers decode it, with no monotonic reading
	s.send(message{Kind: kindEntry, Sequence: s.sequence, Time: now, Command: command, RequestID: requestID})
	s.replica.Apply(command, now)
}

func (s *sequencer) applyEntry(m message) {
	if m.Sequence != s.sequence+1 {
		s.log.Warn("sequence gap; requesting a snapshot", "expected", s.sequence+1, "received", m.Sequence)
		s.markOutOfSync()
		s.sendHeartbeat()
		return
	}
	s.sequence++
	s.replica.Apply(m.Command, m.Time)
	if applied := s.pendingRequests[m.RequestID]; applied != nil {
		delete(s.pendingRequests, m.RequestID)
		applied <- true
	}
}

func (s *sequencer) markOutOfSync() {
	s.inSync, s.partialSnapshot = false, nil
	for _, applied := range s.pendingRequests {
		applied <- false
	}
	clear(s.pendingRequests)
}

// sendSnapshot publishes a snapshot, at most once per heartbeat.
func (s *sequencer) sendSnapshot() {
	if s.snapshotSent {
		return
	}
	s.snapshotSent = true
	encoded := mustMarshal(s.replica.Snapshot())
	for offset := 0; offset < len(encoded); offset += snapshotPartSize {
		part := encoded[offset:min(offset+snapshotPartSize, len(encoded))]
		s.send(message{Kind: kindSnapshot, Sequence: s.sequence, Part: part, Offset: offset, Size: len(encoded)})
	}
}

func (s *sequencer) receiveSnapshotPart(m message) {
	if m.Offset == 0 {
		s.sequence, s.partialSnapshot = m.Sequence, nil
	}
	if m.Sequence != s.sequence || m.Offset != len(s.partialSnapshot) {
		return // a part was lost; the next heartbeat requests another snapshot
	}
	if s.partialSnapshot = append(s.partialSnapshot, m.Part...); len(s.partialSnapshot) < m.Size {
		return
	}
	var restored lobby.Snapshot
	if err := json.Unmarshal(s.partialSnapshot, &restored); err != nil {
		s.log.Warn("invalid snapshot from the leader", "cause", err)
	} else {
		s.replica.Restore(restored)
		s.inSync = true
	}
	s.partialSnapshot = nil
}

func (s *sequencer) send(m message) bool {
	m.From = s.name
	return !s.stopped && s.publish(mustMarshal(m))
}

// mustMarshal encodes value, which must be one of this package's types.
func mustMarshal(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

package table

import (
	"fmt"

	"hotpotato/engine"
	"hotpotato/session/api"
	"hotpotato/session/notices"
)

// Effects are what a session's inputs have asked of its owner, apart from its Records and its Outbox.
type Effects struct {
	// Notices are in order.
	Notices  []notices.Notice
	LogLines []string
	// FinishedGames go in the history, after the session's own row if HistoryChanged.
	FinishedGames  []FinishedGame
	HistoryChanged bool
	// Archived is set when the session has finished, and goes in the archive.
	Archived *Archived
	// ProvenFingerprint is the key that the peer has just proved, even if they were then refused.
	ProvenFingerprint string
	// PeerConfirmed says that the channel has become active, or that its peer has a new hub id.
	PeerConfirmed bool
	// RecheckChain says that the chain source omits a coin, and that another is to be asked.
	RecheckChain bool

	// The rest must wait until the Records are stored.

	// CancelInvitation says that the peer is to be told that the opening is over.
	CancelInvitation bool
	// TopUps are answered with HandleTopUp, and Search with FinishGameSearch.
	TopUps []engine.PaymentRequest
	Search *engine.GameSearch
}

// A FinishedGame is a game that has its result.
type FinishedGame struct {
	engine.Game
	// HandNumber is 0 if the hand is long past.
	HandNumber int
}

// An Outbox is what may leave once a session's Records are stored.
type Outbox struct {
	// Frames go to the peer.
	Frames [][]byte
	// RepeatInvitation says that the invitation goes before them, since it has had no answer.
	// It names Protocol.
	RepeatInvitation bool
	Protocol         string
	// SeekPeer says that the peer's id has gone from the hub, so that players with its alias get them too.
	SeekPeer bool
	Pushes   []engine.Push
}

func (e *Effects) notify(notice notices.Notice) { e.Notices = append(e.Notices, notice) }

func (e *Effects) retract(topic api.Topic) {
	e.notify(notices.Notice{Kind: notices.Retracted, Topic: topic})
}

func (e *Effects) logf(format string, args ...any) {
	e.LogLines = append(e.LogLines, fmt.Sprintf(format, args...))
}

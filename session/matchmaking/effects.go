package matchmaking

import (
	"fmt"

	"hotpotato/session/notices"
	"hotpotato/session/transport"
)

// Effects are what a Matchmaker's inputs have asked of its owner.
type Effects struct {
	// Starts are the sessions to begin at once.
	Starts []*Offer
	// Rejections are to be sent once State is stored, which it must be if StateChanged.
	Rejections   []Rejection
	StateChanged bool
	Notices      []notices.Notice
	LogLines     []string
}

// A Rejection declines a peer's invitation, or cancels an opening.
type Rejection struct {
	PeerID string
	transport.Reject
}

func (e *Effects) notify(notice notices.Notice) { e.Notices = append(e.Notices, notice) }

func (e *Effects) reject(peerID string, reject transport.Reject) {
	e.Rejections = append(e.Rejections, Rejection{peerID, reject})
}

func (e *Effects) logf(format string, args ...any) {
	e.LogLines = append(e.LogLines, fmt.Sprintf(format, args...))
}

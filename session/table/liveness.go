package table

import (
	"time"

	"hotpotato/session/transport"
)

const (
	// TickPeriod is how often Tick is to be called.
	TickPeriod = time.Second

	keepalivePeriod     = 15 * time.Second
	firstResendTimeout  = 2 * time.Second
	peerDegradedTimeout = 30 * time.Second
)

// peerLiveness is how the connection to the peer has fared since the program started.
type peerLiveness struct {
	lastReceivedAt time.Time // of the last authentic frame, or else the start
	everReceived   bool
	undelivered    bool // the hub could not reach the peer, and they have been silent since

	lastRepeatAt time.Time     // when we last retransmitted or sent a keepalive
	unackedFor   time.Duration // since the peer was last heard
	backoff      time.Duration
	repeating    bool // the next transmission is such a repeat
}

func (l *peerLiveness) noteFrame(now time.Time) {
	l.lastReceivedAt, l.everReceived, l.undelivered, l.unackedFor, l.backoff = now, true, false, 0, 0
}

// startRepeat makes link retransmit, or else send a keepalive.
func (l *peerLiveness) startRepeat(link *transport.Link, now time.Time) {
	link.Tick()
	l.lastRepeatAt, l.repeating = now, true
}

// isRepeatDue advances the retransmission timer by one tick, and reports whether it has expired.
func (l *peerLiveness) isRepeatDue(now time.Time, hasUnacked bool) bool {
	if hasUnacked {
		l.unackedFor += TickPeriod
	}
	if l.unackedFor < firstResendTimeout+l.backoff && now.Sub(l.lastRepeatAt) < keepalivePeriod {
		return false
	}
	l.unackedFor, l.backoff = 0, min(2*l.backoff+TickPeriod, keepalivePeriod)
	return true
}

func (l *peerLiveness) isDegraded(now time.Time) bool {
	return l.undelivered || now.Sub(l.lastReceivedAt) >= peerDegradedTimeout
}

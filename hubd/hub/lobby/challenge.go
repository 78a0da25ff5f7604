package lobby

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"hotpotato/internal/hubwire"
)

// Bounds on challenges.
const (
	// ChallengeTTL is how long a challenge stays open, and how long after an
	// accepted one a busy player is listed as playing that opponent.
	ChallengeTTL = 10 * time.Minute
	MaxOutgoing  = 8
	MaxIncoming  = 32
)

// Errors that reject a challenge request.
var (
	ErrSelfChallenge     = errors.New("you cannot challenge yourself")
	ErrBusy              = errors.New("you cannot challenge while you are busy")
	ErrTargetBusy        = errors.New("that player is busy")
	ErrUnreachable       = errors.New("that player is not connected")
	ErrDuplicate         = errors.New("you have already challenged that player")
	ErrTooManyChallenges = fmt.Errorf("too many challenges are waiting for an answer: a player may send %d and receive %d", MaxOutgoing, MaxIncoming)
	ErrNoChallenge       = errors.New("that challenge is no longer open")
)

// A ChallengeRecord is the replicated state of an open challenge.
type ChallengeRecord struct {
	ID      string        `json:"ID"`
	From    string        `json:"From"`
	To      string        `json:"To"`
	Terms   hubwire.Terms `json:"Terms"`
	Expires time.Time     `json:"Expires"`
}

type challenge struct {
	ChallengeRecord
	challenger, target *member
}

func (l *Lobby) createChallenge(id, challengerID, targetID string, text hubwire.TermsText, now time.Time) error {
	terms, err := text.Parse()
	challenger, target := l.listed[challengerID], l.listed[targetID]
	switch {
	case challenger == nil:
		return ErrNotJoined
	case err != nil:
		return err
	case challenger == target:
		return ErrSelfChallenge
	case challenger.Busy:
		return ErrBusy
	case target == nil || !target.hasGameConn():
		return ErrUnreachable
	case target.Busy:
		return ErrTargetBusy
	}
	sent := challenger.outgoingChallenges()
	switch {
	case slices.ContainsFunc(sent, func(c *challenge) bool { return c.target == target }):
		return ErrDuplicate
	case len(sent) == MaxOutgoing || len(target.challenges)-len(target.outgoingChallenges()) == MaxIncoming:
		return ErrTooManyChallenges
	}
	l.notifyTarget(l.addChallenge(ChallengeRecord{id, challengerID, targetID, terms, now.Add(ChallengeTTL)}))
	l.out.SendGame(target.Conns[GameConn], hubwire.GameMessage{Type: hubwire.Attention})
	return nil
}

func (l *Lobby) addChallenge(record ChallengeRecord) *challenge {
	c := &challenge{record, l.findOrAddMember(record.From), l.findOrAddMember(record.To)}
	l.challenges[c.ID] = c
	c.challenger.challenges = append(c.challenger.challenges, c)
	c.target.challenges = append(c.target.challenges, c)
	return c
}

// accept resolves challenge id, cancels every other challenge of both players,
// and sends accepter an Advisory. Neither player is busy until it reports so.
func (l *Lobby) accept(id string, accepter *member, now time.Time) error {
	c := l.challenges[id]
	if c == nil || c.target != accepter {
		return ErrNoChallenge
	}
	if !c.challenger.hasGameConn() || !c.target.hasGameConn() {
		l.resolve(c, false)
		return ErrUnreachable
	}
	l.resolve(c, true)
	for _, pair := range [][2]*member{{c.challenger, c.target}, {c.target, c.challenger}} {
		m, other := pair[0], pair[1]
		m.Opponent, m.OpponentUntil = other.Alias, now.Add(ChallengeTTL)
		l.cancelAll(m)
	}
	l.out.SendGame(accepter.Conns[GameConn], hubwire.GameMessage{
		Type: hubwire.Advisory, PeerID: c.challenger.ID, PeerAlias: c.challenger.Alias, Terms: c.Terms.Text(),
	})
	return nil
}

// decline rejects challenge id if decliner is its target.
func (l *Lobby) decline(id string, decliner *member) {
	if c := l.challenges[id]; c != nil && c.target == decliner {
		l.resolve(c, false)
	}
}

// cancelOutgoing withdraws the challenges that m has sent.
func (l *Lobby) cancelOutgoing(m *member) {
	for _, c := range m.outgoingChallenges() {
		l.resolve(c, false)
	}
}

func (m *member) outgoingChallenges() []*challenge {
	return slices.DeleteFunc(slices.Clone(m.challenges), func(c *challenge) bool { return c.challenger != m })
}

func (l *Lobby) cancelAll(m *member) {
	for len(m.challenges) > 0 {
		l.resolve(m.challenges[0], false)
	}
}

func (l *Lobby) notifyTarget(c *challenge) {
	l.out.SendLobby(c.target.Conns[LobbyConn], hubwire.LobbyMessage{
		Type: hubwire.ChallengeReceived, ChallengeID: c.ID,
		FromID: c.challenger.ID, FromAlias: c.challenger.Alias, TermsText: c.Terms.Text(),
	})
}

func (l *Lobby) resolve(c *challenge, accepted bool) {
	delete(l.challenges, c.ID)
	for _, m := range []*member{c.challenger, c.target} {
		m.challenges = slices.DeleteFunc(m.challenges, func(other *challenge) bool { return other == c })
		l.out.SendLobby(m.Conns[LobbyConn], hubwire.LobbyMessage{Type: hubwire.ChallengeResolved, ChallengeID: c.ID, Accepted: accepted})
	}
}

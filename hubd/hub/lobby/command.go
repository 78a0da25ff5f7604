package lobby

import (
	"time"

	"hotpotato/internal/hubwire"
)

// Op is the kind of a Command.
type Op string

// The operations on a lobby.
const (
	ClientRequest Op = "ask"      // a lobby socket's Request
	Identify      Op = "identify" // a game socket names its player, and gives Busy and Alias
	ReportStatus  Op = "report"   // a game socket gives Busy and Alias
	Disconnect    Op = "hang_up"  // either socket has closed
	Tick          Op = "tick"     // time has passed, and these Nodes are alive
	Sync          Op = "sync"     // a no-op barrier: once it is applied, all earlier commands are
)

// A Command is one change to a lobby. It may travel to other nodes, so it never
// holds a token.
type Command struct {
	Op     Op     `json:"Op"`
	Conn   ConnID `json:"Seat,omitzero"`
	Player string `json:"Player,omitzero"`
	// The sending node generates the ChallengeID of a new challenge.
	Request hubwire.LobbyRequest `json:"Request,omitzero"`
	Alias   string               `json:"Alias,omitzero"`
	Busy    bool                 `json:"Busy,omitzero"`
	Nodes   []string             `json:"Nodes,omitzero"`
}

// Apply executes c at time now. An error is the rejection to send to c.Conn.
func (l *Lobby) Apply(c Command, now time.Time) error {
	switch c.Op {
	case ClientRequest:
		return l.handleRequest(c.Player, c.Conn, c.Request, now)
	case Identify:
		m := l.bindConn(c.Player, GameConn, c.Conn, now)
		l.out.AliasChanged(c.Conn, m.ID, m.Alias)
		l.applyStatus(m, c.Alias, c.Busy, now)
	case ReportStatus:
		m := l.findBoundMember(c.Player, GameConn, c.Conn)
		if m == nil {
			return ErrNotIdentified
		}
		l.applyStatus(m, c.Alias, c.Busy, now)
	case Disconnect:
		if m := l.members[c.Player]; m != nil {
			l.unbindConns(m, func(conn ConnID) bool { return conn == c.Conn }, now)
		}
	case Tick:
		l.setNodes(c.Nodes, now)
		l.expire(now)
	}
	return nil
}

func (l *Lobby) handleRequest(id string, conn ConnID, r hubwire.LobbyRequest, now time.Time) error {
	switch r.Type {
	case hubwire.Join:
		return l.join(id, conn, r, now)
	case hubwire.SetAlias:
		if err := l.setAlias(id, r.Alias, now); err != nil {
			return err
		}
		fallthrough
	case hubwire.GetAlias:
		l.out.SendLobby(conn, hubwire.LobbyMessage{Type: hubwire.AliasResult, Alias: l.alias(id)})
		return nil
	}
	m := l.findBoundMember(id, LobbyConn, conn)
	if m == nil {
		return ErrNotJoined
	}
	switch r.Type {
	case hubwire.ChangeAlias:
		return l.setAlias(id, r.NewAlias, now)
	case hubwire.ChangeNetwork:
		m.Network = hubwire.CleanLabel(r.Network)
		l.markChanged(m)
	case hubwire.Leave:
		l.leave(id)
	case hubwire.Challenge:
		return l.createChallenge(r.ChallengeID, id, r.TargetID, r.TermsText, now)
	case hubwire.AcceptChallenge:
		return l.accept(r.ChallengeID, m, now)
	case hubwire.DeclineChallenge:
		l.decline(r.ChallengeID, m)
	case hubwire.CancelChallenges:
		l.cancelOutgoing(m)
	}
	return nil
}

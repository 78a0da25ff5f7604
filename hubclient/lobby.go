package hubclient

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/time/rate"

	"hotpotato/internal/hubwire"
	"hotpotato/internal/socket"
)

const (
	maxLobbyFrame = 16 << 20
	maxChallenges = 64
)

// lobbyHandler is the socketHandler of the lobby socket. It keeps the state
// that it has reported.
type lobbyHandler struct {
	*Client
	ownID      string
	players    map[string]Player
	challenges map[string]bool // incoming and unresolved
}

func newLobbySocket(c *Client) *reconnectingSocket {
	return &reconnectingSocket{
		client:         c,
		handler:        &lobbyHandler{Client: c, players: map[string]Player{}, challenges: map[string]bool{}},
		name:           "lobby",
		url:            c.config.Address.LobbyURL(),
		kind:           socket.Text,
		readLimit:      maxLobbyFrame,
		keepaliveFrame: hubwire.LobbyRequest{Type: hubwire.Keepalive}.Encode(),
		limiter:        rate.NewLimiter(6, 30), // Chia's hub allows 100 in 10 seconds
	}
}

func (c *Client) encodeJoinRequest() []byte {
	return hubwire.LobbyRequest{
		Type: hubwire.Join, Token: c.config.Token, Alias: c.alias,
		Protocol: c.config.Protocol, Network: c.network, ChangesOnly: true,
	}.Encode()
}

// waitUntilReady waits for the game socket, so that a player is never listed
// before the hub can reach it and knows whether it is busy.
func (l *lobbyHandler) waitUntilReady() { l.registered.wait(l.ctx) }

func (l *lobbyHandler) firstMessage() []byte {
	if l.alias == "" {
		return nil
	}
	return l.encodeJoinRequest()
}

func (l *lobbyHandler) onLiveness(Liveness) {}

func (l *lobbyHandler) onDisconnect() {
	l.emit(LobbyDisconnected{})
	for _, id := range slices.Sorted(maps.Keys(l.challenges)) {
		l.resolveChallenge(id, false)
	}
}

func (l *lobbyHandler) handleFrame(frame []byte) error {
	m, err := hubwire.DecodeLobbyMessage(frame)
	if err != nil {
		return err
	}
	switch m.Type {
	case hubwire.Joined:
		if !hubwire.ValidID(m.ID) {
			return newInvalidIDError("player ID", m.ID)
		}
		l.ownID = m.ID
		l.emit(Joined{m.ID, hubwire.CleanAlias(m.Alias)})
		l.applyChanges(nil, []string{l.ownID})
	case hubwire.PlayerList:
		l.applyChanges(m.Players, l.missingFrom(m.Players))
	case hubwire.PlayerChanges:
		l.applyChanges(m.Players, m.Removed)
	case hubwire.ChallengeReceived:
		return l.receiveChallenge(m)
	case hubwire.ChallengeResolved:
		if m.ChallengeID != "" && !hubwire.ValidID(m.ChallengeID) {
			return newInvalidIDError("challenge_id", m.ChallengeID)
		}
		l.resolveChallenge(m.ChallengeID, m.Accepted)
	case hubwire.Error:
		l.emitRejection(m.Error)
	}
	return nil
}

func (l *lobbyHandler) receiveChallenge(m hubwire.LobbyMessage) error {
	if !hubwire.ValidID(m.ChallengeID) {
		return newInvalidIDError("challenge_id", m.ChallengeID)
	}
	if !hubwire.ValidID(m.FromID) {
		return newInvalidIDError("from_id", m.FromID)
	}
	if l.challenges[m.ChallengeID] {
		return nil
	}
	terms, err := m.Parse()
	if len(l.challenges) == maxChallenges {
		err = fmt.Errorf("more than %d challenges at once", maxChallenges)
	}
	if err != nil {
		return errors.Join(err, l.Decline(m.ChallengeID))
	}
	l.challenges[m.ChallengeID] = true
	l.emit(ChallengeReceived{m.ChallengeID, m.FromID, hubwire.CleanAlias(m.FromAlias), terms})
	return nil
}

func (l *lobbyHandler) resolveChallenge(id string, accepted bool) {
	l.emit(ChallengeResolved{ID: id, Accepted: accepted, Incoming: l.challenges[id]})
	delete(l.challenges, id)
}

// missingFrom returns the IDs of the known players that are not in list.
func (l *lobbyHandler) missingFrom(list []Player) []string {
	missing := maps.Clone(l.players)
	for _, p := range list {
		delete(missing, p.ID)
	}
	return slices.Sorted(maps.Keys(missing))
}

func (l *lobbyHandler) applyChanges(present []Player, removed []string) {
	var change LobbyChanged
	for _, id := range removed {
		if _, known := l.players[id]; known {
			delete(l.players, id)
			change.Removed = append(change.Removed, id)
		}
	}
	// Each id appears once in a change, so its lists can be applied in any order.
	seen := map[string]bool{l.ownID: true}
	for _, id := range change.Removed {
		seen[id] = true
	}
	for _, p := range present {
		p = cleanPlayer(p)
		old, known := l.players[p.ID]
		skip := seen[p.ID] || !hubwire.ValidID(p.ID) || p == old || !known && len(l.players) == hubwire.MaxPlayers
		seen[p.ID] = true
		switch {
		case skip:
			continue
		case known:
			change.Updated = append(change.Updated, p)
		default:
			change.Added = append(change.Added, p)
		}
		l.players[p.ID] = p
	}
	if len(change.Added)+len(change.Updated)+len(change.Removed) > 0 {
		l.emit(change)
	}
}

func cleanPlayer(p Player) Player {
	p.Alias, p.OpponentAlias = hubwire.CleanAlias(p.Alias), hubwire.CleanAlias(p.OpponentAlias)
	p.Protocol, p.Network = hubwire.CleanLabel(p.Protocol), hubwire.CleanLabel(p.Network)
	if p.Status != hubwire.Waiting && p.Status != hubwire.Playing {
		p.Status = hubwire.Busy
	}
	return p
}

package matchmaking

import (
	"slices"

	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/protocol"
	"hotpotato/hubclient"
	"hotpotato/internal/hubwire"
)

// A Lobby is the other players on a hub, by id.
type Lobby map[string]hubclient.Player

// Apply brings the lobby up to date.
func (l Lobby) Apply(change hubclient.LobbyChanged) {
	for _, id := range change.Removed {
		delete(l, id)
	}
	for _, player := range slices.Concat(change.Added, change.Updated) {
		l[player.ID] = player
	}
}

// ListNamesakes returns the ids of up to limit players with this alias, other than exceptID.
func (l Lobby) ListNamesakes(alias, exceptID string, limit int) (ids []string) {
	for id, player := range l {
		if player.Alias == alias && id != exceptID && len(ids) < limit {
			ids = append(ids, id)
		}
	}
	return ids
}

// FindPeerObstacle says why player cannot be challenged.
func (c Conditions) FindPeerObstacle(player hubclient.Player) Obstacle {
	switch {
	case c.IsBlocked(player.ID):
		return PeerBlocked
	case player.Protocol != "" && player.Protocol != engine.Protocol:
		return CompareProtocol(player.Protocol)
	case player.Network != "" && c.Network != chia.Network{} && !isSameLabel(player.Network, FormatNetwork(c.Network)):
		return PeerOtherNetwork
	case player.Status == hubwire.Playing:
		return PeerPlaying
	case player.Status != hubwire.Waiting:
		return PeerBusy
	case c.IsPlaying(player.ID):
		return PeerAtTable
	}
	return NoObstacle
}

// CompareProtocol says who must update, given that a peer's protocol has this name and cannot play ours.
func CompareProtocol(name string) Obstacle {
	switch order, _ := protocol.CompareNames(name, engine.Protocol); {
	case order < 0:
		return PeerOutdated
	case order > 0:
		return PeerNewer
	}
	return PeerOtherProtocol
}

// isSameLabel compares two names as far as a hub keeps them.
func isSameLabel(a, b string) bool { return a == b || hubwire.CleanLabel(a) == hubwire.CleanLabel(b) }

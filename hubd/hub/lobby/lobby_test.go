package lobby

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hotpotato/internal/hubwire"
)

var terms = hubwire.TermsText{ChallengerAmount: "1", TargetAmount: "2"}

// A testLobby is a lobby, its clock, and the last lobby message to each
// connection.
type testLobby struct {
	*Lobby
	now  time.Time
	last map[ConnID]hubwire.LobbyMessage
}

func (r *testLobby) SendLobby(conn ConnID, m hubwire.LobbyMessage) { r.last[conn] = m }
func (*testLobby) SendGame(ConnID, hubwire.GameMessage)            {}
func (*testLobby) ConnBound(ConnID, ConnKind, string)              {}
func (*testLobby) ConnUnbound(ConnID, string, bool)                {}
func (*testLobby) AliasChanged(ConnID, string, string)             {}

// Even players are on one node, and odd ones on another.
var nodes = []string{"even", "odd"}

func connIDOf(player int, kind ConnKind) ConnID {
	return ConnID{nodes[player%2], uint64(2*player + int(kind) + 1)}
}

// newTestLobby lists players "0", "1" and so on, each with its ID as its alias.
func newTestLobby(t require.TestingT, players int) *testLobby {
	r := &testLobby{now: time.Unix(0, 0).UTC(), last: map[ConnID]hubwire.LobbyMessage{}}
	r.Lobby = New(r)
	for i := range players {
		require.NoError(t, r.applyAs(i, GameConn, Command{Op: Identify}))
		require.NoError(t, r.sendRequest(i, hubwire.LobbyRequest{Type: hubwire.Join, Alias: fmt.Sprint(i)}))
	}
	r.TakeChanges()
	return r
}

func (r *testLobby) applyAs(player int, kind ConnKind, c Command) error {
	c.Player, c.Conn = fmt.Sprint(player), connIDOf(player, kind)
	return r.Apply(c, r.now)
}

func (r *testLobby) sendRequest(player int, request hubwire.LobbyRequest) error {
	return r.applyAs(player, LobbyConn, Command{Op: ClientRequest, Request: request})
}

func (r *testLobby) sendChallenge(from, to int) error {
	return r.sendRequest(from, hubwire.LobbyRequest{
		Type: hubwire.Challenge, ChallengeID: fmt.Sprint(from, ">", to), TargetID: fmt.Sprint(to), TermsText: terms,
	})
}

func (r *testLobby) accept(from, to int) error {
	return r.sendRequest(to, hubwire.LobbyRequest{Type: hubwire.AcceptChallenge, ChallengeID: fmt.Sprint(from, ">", to)})
}

func (r *testLobby) advanceClock(d time.Duration, alive ...string) error {
	r.now = r.now.Add(d)
	return r.Apply(Command{Op: Tick, Nodes: alive}, r.now)
}

func TestChallengesAreBounded(t *testing.T) {
	r := newTestLobby(t, MaxIncoming+2)
	require.ErrorIs(t, r.sendChallenge(0, 0), ErrSelfChallenge)
	for i := range MaxOutgoing {
		require.NoError(t, r.sendChallenge(0, i+1))
	}
	require.ErrorIs(t, r.sendChallenge(0, 1), ErrDuplicate)
	require.ErrorIs(t, r.sendChallenge(0, MaxOutgoing+1), ErrTooManyChallenges)
	for i := range MaxIncoming {
		require.NoError(t, r.sendChallenge(i+1, 0))
	}
	require.ErrorIs(t, r.sendChallenge(MaxIncoming+1, 0), ErrTooManyChallenges)
}

func TestAChallengeEndsWithItsPlayersOrItsTime(t *testing.T) {
	for name, end := range map[string]func(*testLobby) error{
		"leaving": func(r *testLobby) error { return r.sendRequest(0, hubwire.LobbyRequest{Type: hubwire.Leave}) },
		"dropping": func(r *testLobby) error {
			return errors.Join(r.applyAs(0, LobbyConn, Command{Op: Disconnect}), r.advanceClock(DisconnectGrace, nodes...))
		},
		"its node": func(r *testLobby) error {
			return errors.Join(r.advanceClock(0, "odd"), r.advanceClock(DisconnectGrace, "odd"))
		},
		"expiring": func(r *testLobby) error { return r.advanceClock(ChallengeTTL, nodes...) },
	} {
		r := newTestLobby(t, 2)
		require.NoError(t, r.sendChallenge(0, 1))
		require.NoError(t, end(r))
		require.Equal(t, hubwire.LobbyMessage{Type: hubwire.ChallengeResolved, ChallengeID: "0>1"}, r.last[connIDOf(1, LobbyConn)], name)
		require.ErrorIs(t, r.accept(0, 1), ErrNoChallenge, name)
	}
}

func TestPlayingStatusLastsOneBusyPeriod(t *testing.T) {
	r := newTestLobby(t, 2)
	report := func(player int, busy bool) hubwire.Player {
		require.NoError(t, r.applyAs(player, GameConn, Command{Op: ReportStatus, Busy: busy}))
		rows, _ := r.TakeChanges()
		require.Len(t, rows, 1)
		return rows[0]
	}
	require.NoError(t, r.sendChallenge(0, 1))
	require.NoError(t, r.accept(0, 1))
	require.Equal(t, hubwire.Player{ID: "0", Alias: "0", Status: hubwire.Playing, OpponentAlias: "1"}, report(0, true))
	require.Equal(t, hubwire.Waiting, report(0, false).Status)
	require.Equal(t, hubwire.Busy, report(0, true).Status)
	require.NoError(t, r.advanceClock(2*ChallengeTTL, nodes...))
	require.Equal(t, hubwire.Busy, report(1, true).Status)
}

func TestChangesAreMerged(t *testing.T) {
	r := newTestLobby(t, 3)
	require.NoError(t, errors.Join(
		r.sendRequest(0, hubwire.LobbyRequest{Type: hubwire.ChangeAlias, NewAlias: "first"}),
		r.sendRequest(0, hubwire.LobbyRequest{Type: hubwire.ChangeAlias, NewAlias: "second"}),
		r.sendRequest(0, hubwire.LobbyRequest{Type: hubwire.ChangeNetwork, Network: "testnet11"}),
		r.sendRequest(9, hubwire.LobbyRequest{Type: hubwire.SetAlias, Alias: "unlisted"}),
		r.applyAs(1, GameConn, Command{Op: ReportStatus, Busy: true}),
		r.sendRequest(1, hubwire.LobbyRequest{Type: hubwire.Leave}),
		r.applyAs(2, LobbyConn, Command{Op: Disconnect}),
		r.advanceClock(DisconnectGrace-1, nodes...)))
	present, removed := r.TakeChanges()
	require.Equal(t, []hubwire.Player{{ID: "0", Alias: "second", Status: hubwire.Waiting, Network: "testnet11"}}, present)
	require.Equal(t, []string{"1"}, removed)
	require.False(t, r.HasChanges())
}

func (r *testLobby) disconnect(player int) error {
	return errors.Join(r.applyAs(player, LobbyConn, Command{Op: Disconnect}), r.applyAs(player, GameConn, Command{Op: Disconnect}))
}

func TestEstablishedAliasHasLongerTTL(t *testing.T) {
	r := newTestLobby(t, 2)
	require.NoError(t, errors.Join(r.advanceClock(EstablishedAfter-1, nodes...), r.disconnect(0), r.advanceClock(1, nodes...), r.disconnect(1)))
	require.Equal(t, []string{"0", "1"}, []string{r.alias("0"), r.alias("1")})
	require.NoError(t, r.advanceClock(TransientTTL, nodes...))
	require.Equal(t, []string{"", "1"}, []string{r.alias("0"), r.alias("1")})

	// A short connection keeps a player established, and restarts its TTL.
	require.NoError(t, errors.Join(r.applyAs(1, GameConn, Command{Op: Identify}), r.disconnect(1), r.advanceClock(EstablishedTTL-1, nodes...)))
	require.Equal(t, "1", r.alias("1"))
	require.NoError(t, r.advanceClock(1, nodes...))
	require.Zero(t, r.Size())
}

func TestTokenFloodEvictsOnlyTransientAliases(t *testing.T) {
	r := newTestLobby(t, 1)
	require.NoError(t, errors.Join(r.advanceClock(EstablishedAfter, nodes...), r.disconnect(0)))
	for i := range MaxOffline + 1 {
		require.NoError(t, r.sendRequest(i+1, hubwire.LobbyRequest{Type: hubwire.SetAlias, Alias: "name"}))
	}
	require.Equal(t, []string{"0", "", "name"}, []string{r.alias("0"), r.alias("1"), r.alias("2")})
}

// A node restored from a snapshot must stay consistent with one that applied
// every command.
func TestRestoredLobbyStaysConsistent(t *testing.T) {
	const players = 4
	rapid.Check(t, func(t *rapid.T) {
		first, second := newTestLobby(t, players), newTestLobby(t, players)
		t.Repeat(map[string]func(*rapid.T){
			"restore": func(t *rapid.T) {
				sent, err := json.Marshal(first.Snapshot())
				require.NoError(t, err)
				var received Snapshot
				require.NoError(t, json.Unmarshal(sent, &received))
				second.Lobby = Restore(received, second)
			},
			"shrink": func(*rapid.T) { second.Shrink() },
			"command": func(t *rapid.T) {
				a, b := rapid.IntRange(0, players-1).Draw(t, "a"), rapid.IntRange(0, players-1).Draw(t, "b")
				step := rapid.SampledFrom([]func(*testLobby) error{
					func(r *testLobby) error { return r.sendChallenge(a, b) },
					func(r *testLobby) error { return r.accept(a, b) },
					func(r *testLobby) error {
						return r.sendRequest(a, hubwire.LobbyRequest{Type: hubwire.Join, Alias: fmt.Sprint(b)})
					},
					func(r *testLobby) error { return r.applyAs(a, GameConn, Command{Op: Identify, Busy: b == 0}) },
					func(r *testLobby) error { return r.applyAs(a, ConnKind(b%2), Command{Op: Disconnect}) },
					func(r *testLobby) error {
						return r.advanceClock([]time.Duration{0, DisconnectGrace, ChallengeTTL, EstablishedTTL}[a], nodes[:1+b%2]...)
					},
				}).Draw(t, "step")
				require.Equal(t, step(first), step(second))
			},
			"": func(t *rapid.T) {
				require.ElementsMatch(t, first.Players(), second.Players())
				require.ElementsMatch(t, first.Snapshot().Members, second.Snapshot().Members)
				require.ElementsMatch(t, first.Snapshot().Challenges, second.Snapshot().Challenges)
				require.Equal(t, maps.Collect(first.Conns(GameConn)), maps.Collect(second.Conns(GameConn)))
			},
		})
	})
}

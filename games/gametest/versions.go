package gametest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// RunVersions runs test as a subtest for each version of the rules, newest first.
func RunVersions(t *testing.T, test func(*testing.T, referee.Version)) {
	for _, version := range slices.Backward(referee.Versions) {
		t.Run(version.String(), func(t *testing.T) { test(t, version) })
	}
}

// ListVersions returns every version of each of the catalog's games.
func ListVersions(catalog games.Catalog) (all []games.Game) {
	for _, game := range catalog {
		for _, version := range referee.Versions {
			all = append(all, game.WithVersion(version))
		}
	}
	return all
}

// checkCopiedCommitments has the proposer commit and reveal as in another game of the channel, and as
// in the same game of another channel. Only version 1 accepts that.
func checkCopiedCommitments(t *testing.T, game games.Game) {
	terms := sampleTerms(game, 0) // the proposer is seat A of the first game
	for seed := range uint64(4) {
		match := newMatch(t, game, terms, [2]games.Strategy{games.Fixed, games.Fixed}, seed)
		copier := &match.Plays[Proposer][0].Hand
		copier.Scope = copier.Version.DeriveScope(channelID, 1)
		if seed%2 == 0 {
			copier.Scope = copier.Version.DeriveScope(chia.Hash{'D'}, 0)
		}
		err := match.playToEnd(t)
		if copier.Version == referee.V1 {
			require.NoError(t, err)
			continue
		}
		require.ErrorAs(t, err, new(*referee.IllegalMoveError))
		turn := match.Turns[len(match.Turns)-1]
		require.Equal(t, copier.Scope, turn.Mover.Scope, "the illegal move is the copier's")
		claim := turn.Before.Coin.Last
		claim.Move, claim.Share = turn.Move.Data, turn.Move.Share
		require.True(t, isSlashable(t, turn, claim, clvm.Nil))
	}
}

// checkStoredVersion checks that a stored hand is drawn, played and verified by the rules that it
// names, whichever version of the game is asked.
func checkStoredVersion(t *testing.T, game games.Game) {
	for seed := range uint64(5) {
		match := Play(t, game, sampleTerms(game, seed), games.Random, games.Random, seed)
		plays := roundTrip(t, match.Plays[Proposer])
		for _, other := range ListVersions(games.Catalog{game}) {
			require.Equal(t, games.Replay(game, plays), games.Replay(other, plays))
			for _, play := range plays {
				require.NoError(t, games.Verify(other, play))
				require.Equal(t, games.BuildHistoryLine(game, play), games.BuildHistoryLine(other, play))
			}
			for _, turn := range match.Turns {
				require.Equal(t, &turn.Move, other.NextMove(turn.Mover).Move)
			}
		}
	}
}

package gametest

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/oracle"
)

// Run is the suite.
func Run(t *testing.T, game games.Game) {
	for _, check := range []struct {
		name string
		run  func(*testing.T, games.Game)
	}{
		{"suggested terms are playable", checkTerms},
		{"the oracle agrees with every payout", checkPayouts},
		{"the forced moves are bounded", checkForcedMoves},
		{"the rules refuse an action that is not listed", checkUnlistedActions},
		{"a restart changes no move", checkRestart},
		{"a stored hand keeps its version", checkStoredVersion},
		{"a copied commitment cannot be opened", checkCopiedCommitments},
		{"every way of ending is explained", checkEndings},
		{"tables show no secret", checkSecrecy},
		{"a false reveal is refused", checkReveals},
		{"fouls and only fouls can be slashed", checkIllegalMoves},
		{"false claims can be slashed", checkClaims},
		{"evidence changes no honest verdict", checkEvidence},
		{"the chain pays a slash", checkOnChain},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, game) })
	}
}

// sampleStakes give pots on both sides of a sign byte, and beyond 32 and 56 bits.
var sampleStakes = []chia.Mojos{1000, 100, 1, 16_400, 1 << 60}

func sampleTerms(game games.Game, seed uint64) referee.Terms {
	terms := game.DefaultTerms(sampleStakes[seed%uint64(len(sampleStakes))])
	terms.ProposerFirst = game.Info().Alternates && seed%2 == 0
	return terms
}

// sampleTurns returns the turns of whole hands, at least this many. The first hand follows the fixed
// line, which reaches a game's last move.
func sampleTurns(t testing.TB, game games.Game, atLeast int) (turns []Turn) {
	strategy := games.Fixed
	for seed := uint64(0); len(turns) < atLeast; seed++ {
		turns = append(turns, Play(t, game, sampleTerms(game, seed), strategy, strategy, seed).Turns...)
		strategy = games.Random
	}
	return turns
}

func checkTerms(t *testing.T, game games.Game) {
	about := game.Info()
	require.NotEmpty(t, about.Title)
	require.NotEmpty(t, about.Rules)
	for _, stake := range append([]chia.Mojos{0, 7, 199, 1001, math.MaxUint64}, sampleStakes...) {
		terms := game.DefaultTerms(stake)
		require.Equal(t, about.Name, terms.Game)
		require.Equal(t, about.HasUnit, terms.Unit != 0)
		require.Zero(t, terms.Stake%about.StakeStep)
		require.LessOrEqual(t, terms.Stake, max(stake, about.StakeStep))
		proposer, accepter, err := games.ComputeStakes(game, terms)
		require.NoError(t, err)
		require.Equal(t, [2]chia.Mojos{terms.Stake, terms.Stake}, [2]chia.Mojos{proposer, accepter})
	}
	for _, stake := range []chia.Mojos{0, math.MaxUint64 / 1000 * 1000} {
		terms := game.DefaultTerms(1000)
		terms.Stake = stake
		_, err := game.InitialStates(terms)
		require.Error(t, err, "a stake of %d", stake)
	}
}

func checkPayouts(t *testing.T, game games.Game) {
	for seed := range uint64(300) {
		proposer := games.Random
		if seed < 40 {
			proposer = games.Strategies[seed%uint64(len(games.Strategies))]
		}
		match := Play(t, game, sampleTerms(game, seed), proposer, games.Random, seed)
		for player, plays := range match.Plays {
			for _, play := range plays {
				line, err := json.Marshal(games.BuildHistoryLine(game, play))
				require.NoError(t, err)
				require.NoError(t, oracle.Check(line), "seed %d", seed)
			}
			table := match.Table(player)
			require.Equal(t, -match.Table(1-player).Outcome.Net, table.Outcome.Net)
			require.NotEmpty(t, table.Outcome.Reason)
			require.Empty(t, table.Outcome.Badge, "the hand was played out")
			for _, event := range table.Log {
				require.NotEmpty(t, event.Kind, event.Text)
			}
		}
	}
}

// checkForcedMoves plays the fixed line, which never raises, against a random opponent.
func checkForcedMoves(t *testing.T, game games.Game) {
	for seed := range uint64(60) {
		match := Play(t, game, sampleTerms(game, seed), games.Fixed, games.Random, seed)
		movesLeft := map[int]int{} // by the game's index
		for _, turn := range slices.Backward(match.Turns) {
			hand := turn.Waiter
			if turn.Mover.Seat == match.Plays[Proposer][turn.Index].Hand.Seat {
				hand = turn.Mover
				movesLeft[turn.Index]++
			}
			require.GreaterOrEqual(t, game.CountForcedMoves(hand), movesLeft[turn.Index], "seed %d, after %d moves", seed, len(hand.Moves))
		}
	}
}

// checkUnlistedActions tries, at every turn, each action that was available at another.
func checkUnlistedActions(t *testing.T, game games.Game) {
	turns, random := sampleTurns(t, game, 100), rand.New(rand.NewPCG(1, 1))
	var actions []referee.Action
	for _, turn := range turns {
		table := games.BuildTable(game, turn.WaiterPlays)
		for _, available := range table.Actions {
			actions = append(actions, referee.Action{Name: available.Name})
		}
		if table.ActionRequired {
			actions = append(actions, game.ChooseBotAction(games.Random, table, random))
		}
	}
	require.NotEmpty(t, actions)
	for _, turn := range turns {
		listed := games.BuildTable(game, turn.WaiterPlays).Actions
		for _, action := range actions {
			index := game.RouteAction(turn.WaiterPlays, action)
			if at := slices.IndexFunc(listed, func(a games.AvailableAction) bool { return a.Name == action.Name }); at >= 0 {
				require.Equal(t, listed[at].Game, index)
			} else if play := turn.WaiterPlays[index]; play.Result == nil {
				_, err := game.ApplyAction(play.Hand, action)
				require.Error(t, err, "%v after %d moves", action, len(play.Hand.Moves))
			}
		}
	}
}

func checkRestart(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 100) {
		require.Equal(t, &turn.Move, game.NextMove(roundTrip(t, turn.Mover)).Move)
		require.Equal(t, games.BuildTable(game, turn.WaiterPlays), games.BuildTable(game, roundTrip(t, turn.WaiterPlays)))
	}
}

func roundTrip[T any](t *testing.T, value T) (copied T) {
	saved, err := cbor.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, cbor.Unmarshal(saved, &copied))
	return copied
}

func checkEndings(t *testing.T, game games.Game) {
	endings := []referee.Ending{
		referee.Accepted, referee.SettledCleanly, referee.OpponentTimedOut, referee.TimedOut, referee.MoveFailed,
		referee.Forfeited, referee.SlashedOpponent, referee.OpponentSlashedUs, referee.OpponentCheated, referee.Cancelled,
	}
	for _, turn := range sampleTurns(t, game, 20) {
		for _, ending := range endings {
			plays := slices.Clone(turn.WaiterPlays)
			for i := range plays {
				plays[i].Result = &referee.Result{Ending: ending, Paid: 3, Share: 1}
				require.Equal(t, "-2", games.BuildHistoryLine(game, plays[i])["net"])
			}
			table := games.BuildTable(game, plays)
			require.False(t, table.ActionRequired)
			require.Empty(t, table.Actions)
			require.Equal(t, "You lose", table.Outcome.Headline)
			require.NotEmpty(t, table.Outcome.Reason)
			if ending != referee.Accepted && ending != referee.SettledCleanly && ending != referee.Forfeited {
				require.NotEmpty(t, table.Outcome.Badge, "%s must not pass for a fold", ending)
			}
		}
	}
}

func checkSecrecy(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 50) {
		shown, err := json.Marshal(games.BuildTable(game, turn.WaiterPlays))
		require.NoError(t, err)
		for _, secret := range [][]byte{turn.Waiter.Secret.Seed[:], turn.Waiter.Secret.Salt[:]} {
			numbers, err := json.Marshal([16]byte(secret))
			require.NoError(t, err)
			for _, form := range []string{hex.EncodeToString(secret), base64.StdEncoding.EncodeToString(secret), string(numbers)} {
				require.NotContains(t, string(shown), form)
			}
		}
	}
}

func checkReveals(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 50) {
		for _, reveal := range mutateBytes(turn.Waiter.Reveal) {
			require.False(t, game.VerifyReveal(turn.Waiter, reveal), "%x passes for %x", reveal, turn.Waiter.Reveal)
		}
	}
}

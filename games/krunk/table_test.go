package krunk

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/gametest"
)

func TestTermsLeaveNoOddMojo(t *testing.T) {
	_, err := Game{}.InitialStates(referee.Terms{Game: Name, Stake: 150})
	require.ErrorContains(t, err, "multiple of 100")
	_, err = Game{}.InitialStates(referee.Terms{Game: Name, Stake: 100, Unit: 10})
	require.ErrorContains(t, err, "unit")
	require.EqualValues(t, 100, Game{}.DefaultTerms(7).Stake)
	require.EqualValues(t, 1200, Game{}.DefaultTerms(1299).Stake)
}

func choose(t *testing.T, hand *referee.GameState, action referee.Action) {
	var err error
	hand.Choice, err = Game{}.ApplyAction(*hand, action)
	require.NoError(t, err)
}

func requireRejected(t *testing.T, hand referee.GameState, action referee.Action, why string) {
	_, err := Game{}.ApplyAction(hand, action)
	require.ErrorContains(t, err, why)
}

func TestAPickIsACommonWordAndFinal(t *testing.T) {
	hand := referee.GameState{Terms: terms, Version: referee.V2, Seat: picker}
	require.Nil(t, Game{}.NextMove(hand).Move)
	requireRejected(t, hand, Pick("crwth"), "CRWTH is not on the list of secrets")
	requireRejected(t, hand, Guess("crane"), "not your action")
	choose(t, &hand, Pick("crane"))
	requireRejected(t, hand, Pick("slate"), "already picked")
}

func TestGuessesTypedAheadGoInOrder(t *testing.T) {
	ours := games.PlayerGame{Hand: referee.GameState{Terms: terms, Version: referee.V2, Seat: picker, Choice: []byte("MOUSE")}}
	hand := referee.GameState{Terms: terms, Version: referee.V2, Seat: guesser}
	draw := func() games.Table { return games.BuildTable(Game{}, []games.PlayerGame{ours, {Hand: hand}}) }
	choose(t, &hand, Guess("slate, Round"))
	requireRejected(t, hand, Guess("chimp", "qxzjv"), "QXZJV is not on the word list")
	requireRejected(t, hand, Guess(" "), "empty")
	requireRejected(t, hand, Pick("crane"), "not your action")
	choose(t, &hand, Guess("CHIMP"))
	requireRejected(t, hand, Guess("bawdy frogs crane"), "2 of your 5 guesses left")
	require.Equal(t, "Waiting for their word, 3 queued", draw().Status)
	step := draw().Step

	l := playGuesses(t, referee.V2, "CRANE")
	for _, guess := range misses[:3] {
		hand.Moves = l.moves
		require.False(t, draw().ActionRequired)
		require.Equal(t, guess, string(Game{}.NextMove(hand).Move.Data))
		l = l.play([]byte(guess)).clue(computeClue(guess, "CRANE"))
	}
	hand.Moves = l.moves
	require.Nil(t, Game{}.NextMove(hand).Move)
	require.True(t, draw().ActionRequired)
	require.Equal(t, "Guess 4 of 5", draw().Status)
	require.Equal(t, step, draw().Step, "the opponent's moves make no guess stale")

	choose(t, &hand, Guess("crane", "frogs"))
	l = l.play([]byte("CRANE"))
	hand.Moves = slices.Concat(l.moves, []referee.Move{{Data: l.opening(), Share: 50}})
	require.Empty(t, draw().View.(View).Mine.Queue, "a guess behind the right one is dropped")
	requireRejected(t, hand, Guess("frogs"), "revealed")
}

func TestTheFixedLineMissesTenTimes(t *testing.T) {
	match := gametest.Play(t, Game{referee.V2}, terms, games.Fixed, games.Fixed, 1)
	require.Len(t, match.Turns, 22)
	require.Equal(t, "They did not find CRANE. You did not find CRANE.", match.Table(gametest.Proposer).Outcome.Reason)
	log := match.Table(gametest.Proposer).Log
	require.Equal(t, games.Event{
		Kind: games.EventGuess, Who: games.Us, Text: "CLINT scored 20020", Word: "CLINT", Clue: games.Clue{2, 0, 0, 2, 0},
	}, log[2])
	require.Equal(t, games.Event{Kind: games.EventSecret, Text: "Their word was CRANE", Word: "CRANE"}, log[6])
	fields := games.BuildHistoryLine(Game{}, match.Plays[gametest.Proposer][1])
	require.Equal(t, log[:7], fields["events"])
	delete(fields, "events")
	line, err := json.Marshal(fields)
	require.NoError(t, err)
	require.JSONEq(t, `{"game":"krunk","stake":"1000","net":"0","end":"accepted","rules_version":2,"role":"guesser","secret":"CRANE","guesses":[
		{"word":"FJELD","clue":"00100"},{"word":"CLINT","clue":"20020"},{"word":"DUMKA","clue":"00001"},
		{"word":"BUMPH","clue":"00000"},{"word":"CRWTH","clue":"22000"}]}`, string(line))
}

func TestAnInterruptedGameIsLabelledAndKeepsItsSecret(t *testing.T) {
	cut := games.PlayerGame{
		Hand:   referee.GameState{Terms: terms, Version: referee.V2, Seat: guesser, Moves: playGuesses(t, referee.V2, "CRANE", "SLATE").moves},
		Result: &referee.Result{Ending: referee.OpponentTimedOut, Share: stake},
	}
	table := games.BuildTable(Game{}, []games.PlayerGame{cut, {Hand: referee.GameState{Terms: terms, Version: referee.V2, Seat: picker}}})
	require.Equal(t, "Timed out", table.View.(View).Mine.ResultLabel)
	require.Equal(t, []games.AvailableAction{{Name: "pick", Value: "a five-letter word", Game: 1}}, table.Actions)
	line, err := json.Marshal(Game{}.HistoryFields(cut))
	require.NoError(t, err)
	require.JSONEq(t, `{"role":"guesser","secret":null,"guesses":[{"word":"SLATE","clue":null}]}`, string(line))
}

func TestStrongerBotsWin(t *testing.T) {
	for pair, hands := range map[[2]games.Strategy]float64{
		{games.House, games.Random}: 100, {games.Easy, games.Random}: 100, {games.House, games.Easy}: 300,
	} {
		var sum, squares float64
		for seed := range uint64(hands) {
			net := float64(gametest.Play(t, Game{referee.V2}, terms, pair[0], pair[1], seed).Table(gametest.Proposer).Outcome.Net) / stake
			sum, squares = sum+net, squares+net*net
		}
		mean := sum / hands
		standardError := math.Sqrt((squares/hands - mean*mean) / (hands - 1))
		t.Logf("%s against %s: %+.3f stakes a hand, %.1f standard errors", pair[0], pair[1], mean, mean/standardError)
		if pair[0] == games.House {
			require.Greater(t, mean, 3*standardError)
		} else {
			require.Positive(t, mean)
		}
	}
}

// BenchmarkHouse is the house's slowest decision: its first guess.
func BenchmarkHouse(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		Game{}.ChooseBotAction(games.House, games.Table{View: View{Version: referee.V2}}, random)
	}
}

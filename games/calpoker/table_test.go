package calpoker

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/gametest"
)

func buildTable(hand referee.GameState) (games.Table, View) {
	table := games.BuildTable(Game{}, []games.PlayerGame{{Hand: hand}})
	return table, table.View.(View)
}

func TestBChoosesEarlyAndTheChoiceIsHeld(t *testing.T) {
	turn := playHand(t, referee.V2, 1).Turns[moveCommitGive]
	b := turn.Waiter
	b.Choice, b.Reveal = nil, nil
	table, view := buildTable(b)
	require.Equal(t, View{Phase: Dealing}, view)
	require.False(t, table.ActionRequired)
	_, err := Game{}.ApplyAction(b, referee.Action{Name: "give"})
	require.ErrorContains(t, err, "not dealt yet")

	b.Reveal = Game{}.EarlyReveal(turn.Mover)
	early, view := buildTable(b)
	require.True(t, early.ActionRequired)
	require.Equal(t, games.Them, early.Turn)

	_, onTurn, err := turn.Before.VerifyRemoteMove(Game{}, b, turn.Move)
	require.NoError(t, err)
	late, lateView := buildTable(onTurn)
	require.Equal(t, early.Step, late.Step, "A's move must not make B's click stale")
	require.Equal(t, view, lateView, "B learns nothing of A's choice")
	require.Zero(t, Game{}.NextMove(onTurn))

	give := Give(view.Mine.Dealt[4:])
	b.Choice, err = Game{}.ApplyAction(b, give)
	require.NoError(t, err)
	table, waiting := buildTable(b)
	require.Equal(t, Waiting, waiting.Phase)
	require.Equal(t, view.Mine.Dealt[4:], waiting.Mine.Given)
	require.Empty(t, table.Actions)
	_, err = Game{}.ApplyAction(b, give)
	require.ErrorContains(t, err, "already chosen")

	_, b, err = turn.Before.VerifyRemoteMove(Game{}, b, turn.Move)
	require.NoError(t, err)
	require.Equal(t, []byte{0xf0}, Game{}.NextMove(b).Move.Data)
}

func TestTheSeedIsRevealedOnlyAfterBs(t *testing.T) {
	for step, turn := range playHand(t, referee.V2, 1).Turns {
		require.Equal(t, step == moveCommitGive, Game{}.EarlyReveal(turn.Mover) != nil, "step %d", step)
	}
}

func TestChoosingCards(t *testing.T) {
	hand := playHand(t, referee.V2, 1).Turns[moveCommitGive].Mover
	hand.Choice = nil
	_, view := buildTable(hand)
	mine, theirs := newCardSet(view.Mine.Dealt).names(), newCardSet(view.Theirs.Dealt).names()
	choose := func(value string) ([]byte, error) {
		return Game{}.ApplyAction(hand, referee.Action{Name: "give", Value: value})
	}
	for _, value := range []string{
		strings.Join(mine[:4], " "),
		strings.ToUpper(strings.Join([]string{mine[3], mine[0], mine[2], mine[1]}, ",")),
		" " + strings.ToLower(strings.Join(mine[:4], ", ")) + "\r\n",
	} {
		choice, err := choose(value)
		require.NoError(t, err)
		require.Equal(t, []byte{0x0f}, choice)
	}
	for value, cause := range map[string]string{
		"":                          "not 0",
		strings.Join(mine[:5], " "): "not 5",
		mine[0] + " " + mine[0]:     "named twice",
		theirs[0]:                   "not one of your cards",
		"1 2 3 4":                   "not a card",
	} {
		_, err := choose(value)
		require.ErrorContains(t, err, cause)
	}
	_, err := Game{}.ApplyAction(hand, referee.Action{Name: "fold"})
	require.ErrorContains(t, err, `use "give"`)
}

func FuzzChoose(f *testing.F) {
	hand := playHand(f, referee.V2, 1).Turns[moveCommitGive].Mover
	f.Add(deriveKnownCards(hand).given[referee.A].String())
	f.Add("10d,ıs; \xff")
	hand.Choice = nil
	f.Fuzz(func(t *testing.T, value string) {
		if choice, err := (Game{}).ApplyAction(hand, referee.Action{Name: "give", Value: value}); err == nil {
			require.Contains(t, giveMasks, choice[0])
		}
	})
}

func TestShowdownIsTheSameForBothPlayers(t *testing.T) {
	for seed := range uint64(200) {
		match := playHand(t, referee.V2, seed)
		table := match.Table(gametest.Proposer)
		view, other := table.View.(View), match.Table(gametest.Accepter).View.(View)
		require.Equal(t, Showdown, view.Phase)
		require.Equal(t, [2]Row{view.Mine, view.Theirs}, [2]Row{other.Theirs, other.Mine})
		require.Equal(t, map[int64]games.Side{stake: games.Us, 0: games.Nobody, -stake: games.Them}[table.Outcome.Net], view.Winner)
		require.Len(t, view.Mine.Played, playSize)
		require.Subset(t, view.Mine.Held, view.Mine.Played)
		require.Subset(t, view.Mine.Held, view.Theirs.Given)
		for index, card := range view.Mine.Dealt {
			require.Equal(t, !slices.Contains(view.Mine.Given, card), view.Mine.Held[index] == card)
		}
		text, err := json.Marshal(view)
		require.NoError(t, err)
		var decoded View
		require.NoError(t, json.Unmarshal(text, &decoded))
		require.Equal(t, view, decoded)
	}
}

func TestEventsAndOutcomeOfAHand(t *testing.T) {
	table := playHand(t, referee.V2, 1).Table(gametest.Proposer)
	var story []string
	for _, event := range table.Log {
		story = append(story, event.Text)
	}
	require.Equal(t, []string{
		"Eight cards each, for a pot of",
		"You kept 2h 8d Tc Kc and gave 3s 4d 9c Jd",
		"They kept 6s 7d Th Kh and gave 4s 4c 9s 9d",
		"You played 4s 4c 9s 9d Kc",
		"They played 7d 9c Th Jd Kh",
	}, story)
	swap, err := json.Marshal(table.Log[1])
	require.NoError(t, err)
	require.JSONEq(t, `{"kind":"swap","who":"us","text":"You kept 2h 8d Tc Kc and gave 3s 4d 9c Jd",
		"cards":["2h","8d","Tc","Kc"],"given":["3s","4d","9c","Jd"]}`, string(swap))
	require.Equal(t, games.Outcome{
		Headline: "You win", Net: stake, Reason: "Two pair, nines and fours with K beats king high with J-10-9-7.",
	}, *table.Outcome)
}

func TestAnOverpayingLastMoveIsExplained(t *testing.T) {
	last := gametest.Turn{Move: referee.Move{Share: 1}}
	for seed := uint64(0); last.Move.Share != 0; seed++ {
		last = playHand(t, referee.V2, seed).Turns[moveShow]
	}
	_, hand, err := last.Before.VerifyRemoteMove(Game{}, last.Waiter, referee.Move{Data: last.Move.Data, Share: 2 * stake})
	require.NoError(t, err)
	require.Contains(t, Game{}.OutcomeReason(games.PlayerGame{Hand: hand}), "more than the cards called for")
}

func TestDescribe(t *testing.T) {
	for names, expected := range map[string]string{
		"":                        "",
		"As 10h 7d 2c":            "Ace high with 10-7-2",
		"2s 3s 4s 5s":             "Five high with 4-3-2",
		"6s 6h Kd 2c":             "Pair of sixes with K-2",
		"6s 6h Kd Kc":             "Two pair, kings and sixes",
		"Qs Qh Qd Qc":             "Four queens",
		"Qs Kh As 2d 3c":          "Ace high with K-Q-3-2",
		"2s 2h 9s 9h Js Jh 3d 4d": "Two pair, jacks and nines with 4",
		"7s 7h 7d Ac 2s 9h Jd 4c": "Three sevens with A-J",
		"As 2h 3d 4c 5s Ks Kh Kd": "Straight, five high",
		"As 9s 7s 5s 3s 2s 4h Kd": "Flush, ace high with 9-7-5-3",
		"3s 3h 3d 8s 8h 8d As Ah": "Full house, eights over aces",
		"3s 3h 3d 3c 8s 8h 8d 8c": "Four eights with 3",
		"5h 6h 7h 8h 9h Ts Ah 2c": "Straight flush, nine high",
	} {
		var held []Card
		for name := range strings.FieldsSeq(names) {
			var card Card
			require.NoError(t, card.UnmarshalText([]byte(name)))
			held = append(held, card)
		}
		require.Equal(t, expected, Describe(held))
	}
}

func TestFixedGivesTheFirstFour(t *testing.T) {
	view := gametest.Play(t, Game{}, terms, games.Fixed, games.Fixed, 1).Table(gametest.Proposer).View.(View)
	require.Equal(t, view.Mine.Dealt[:4], view.Mine.Given)
	require.Equal(t, view.Theirs.Dealt[:4], view.Theirs.Given)
}

func TestStrongerBotsWin(t *testing.T) {
	const hands = 600
	for _, pair := range [][2]games.Strategy{{games.House, games.Random}, {games.House, games.Easy}, {games.Easy, games.Random}} {
		var sum, squares float64
		for seed := range uint64(hands) {
			alternating := terms
			alternating.ProposerFirst = seed%2 == 0
			match := gametest.Play(t, Game{}, alternating, pair[0], pair[1], seed)
			won := float64(match.Plays[gametest.Proposer][0].Result.Net()) / stake
			sum, squares = sum+won, squares+won*won
		}
		mean := sum / hands
		standardError := math.Sqrt((squares/hands - mean*mean) / (hands - 1))
		t.Logf("%s wins %.3f ± %.3f stakes a hand from %s", pair[0], mean, standardError, pair[1])
		require.Greater(t, mean, 3*standardError)
	}
}

func BenchmarkHouse(b *testing.B) {
	hand := playHand(b, referee.V2, 1).Turns[moveCommitGive].Mover
	table, _ := buildTable(hand)
	random := rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		Game{}.ChooseBotAction(games.House, table, random)
	}
}

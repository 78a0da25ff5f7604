package spacepoker

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
	"hotpotato/games/gametest"
	"hotpotato/games/oracle"
)

// A scriptedHand hand is played action by action, with the automatic moves and reveals in between.
type scriptedHand struct {
	t         testing.TB
	hands     [2]referee.GameState
	positions []referee.Position
	results   [2]*referee.Result
}

func startHand(t testing.TB, opener referee.Seat) *scriptedHand {
	return newFixture(t, referee.V2).startHand(opener)
}

func (f fixture) startHand(opener referee.Seat) *scriptedHand {
	game := Game{f.hand.Version}
	starts, err := game.InitialStates(f.hand.Terms)
	require.NoError(f.t, err)
	position := referee.NewInitialPosition(puzzles.Referee{Validator: game.Validator()}, starts[0].WithScope(f.hand.Scope))
	h := &scriptedHand{t: f.t, positions: []referee.Position{position}, hands: [2]referee.GameState{f.hand, f.hand}}
	n := 1
	for winsToss(f.deriveLink(0, preflop), f.deriveLink(n, preflop)) != (opener == referee.A) {
		n++
	}
	h.hands[referee.B].Seat, h.hands[referee.B].Secret.Seed = referee.B, newSeed(n)
	h.advance()
	return h
}

func (h *scriptedHand) advance() {
	for h.results[0] == nil {
		seat, position := h.hands[0].Turn(), h.positions[len(h.positions)-1]
		ours, theirs := &h.hands[seat], &h.hands[1-seat]
		decision := referee.Decision{Settle: true}
		if !position.IsFinal() {
			decision = Game{}.NextMove(*ours)
		}
		switch share, paid := position.Coin.Last.Share, ours.Terms.Stake; {
		case decision.Settle:
			h.results[seat] = &referee.Result{Ending: referee.Accepted, Paid: paid, Share: share}
			h.results[1-seat] = &referee.Result{Ending: referee.Accepted, Paid: paid, Share: 2*paid - share}
		case decision.Move == nil:
			theirs.Reveal = Game{}.EarlyReveal(*ours)
			return
		default:
			next, hand, err := position.VerifyRemoteMove(Game{}, *theirs, *decision.Move)
			require.NoError(h.t, err)
			h.positions, *theirs = append(h.positions, next), hand
			ours.Moves, ours.Choice = hand.Moves, decision.Choice
		}
	}
}

func (h *scriptedHand) choose(seat referee.Seat, action referee.Action) {
	var err error
	h.hands[seat].Choice, err = Game{}.ApplyAction(h.hands[seat], action)
	require.NoError(h.t, err)
}

// play takes each action for whoever is to move.
func (h *scriptedHand) play(actions ...referee.Action) {
	for _, action := range actions {
		h.choose(h.hands[0].Turn(), action)
		h.advance()
	}
}

func (h *scriptedHand) table(seat referee.Seat) games.Table {
	return games.BuildTable(Game{}, []games.PlayerGame{{Hand: h.hands[seat], Result: h.results[seat]}})
}

func (h *scriptedHand) view(seat referee.Seat) View { return h.table(seat).View.(View) }

func (h *scriptedHand) listActionNames(seat referee.Seat) (names []string) {
	for _, offer := range h.table(seat).Actions {
		names = append(names, offer.Name)
	}
	return names
}

func TestBettingFromEitherSeat(t *testing.T) {
	for _, opener := range []referee.Seat{referee.A, referee.B} {
		h, other := startHand(t, opener), 1-opener
		require.Equal(t, []string{"check", "raise"}, h.listActionNames(opener))
		require.Len(t, h.view(other).Mine.Cards, HoleSize)

		h.play(Raise(40), Raise(20))
		view := h.view(opener)
		require.Equal(t, []string{"call", "fold", "raise"}, h.listActionNames(opener))
		require.Equal(t, []chia.Mojos{140, 20, 120, 40, 140, 60, 120},
			[]chia.Mojos{view.Pot, view.ToCall, view.MaxRaise, view.Mine.Bet, view.Mine.Stack, view.Theirs.Bet, view.Theirs.Stack})
		require.Equal(t, []chia.Mojos{20, 80, 120}, []chia.Mojos{view.PotRaise(1), view.PotRaise(50), view.PotRaise(100)})
		require.Empty(t, view.Board)

		h.play(Call)
		require.True(t, h.table(other).ActionRequired, "whoever was called opens")
		require.Len(t, h.view(other).Board, 3)
		require.Equal(t, h.view(other).Board, h.view(opener).Board, "the early reveal shows the flop")

		h.play(Raise(100), Fold)
		table := h.table(opener)
		require.Equal(t, &games.Outcome{Headline: "You lose", Net: -80, Reason: "You folded."}, table.Outcome)
		require.Nil(t, h.view(other).Theirs.Cards)
		require.Equal(t, []games.Event{
			{Kind: games.EventToss, Who: games.Us, Text: "You won the toss"},
			{Kind: games.EventBet, Who: games.Us, Round: "preflop", Text: "You bet", Amount: 40},
			{Kind: games.EventRaise, Who: games.Them, Round: "preflop", Text: "They raised to", Amount: 60},
			{Kind: games.EventCall, Who: games.Us, Round: "preflop", Text: "You called", Amount: 20},
			{Kind: games.EventBoard, Round: "flop", Text: "Flop " + formatFaces(h.view(other).Board), Cards: toEventCards(h.view(other).Board)},
			{Kind: games.EventBet, Who: games.Them, Round: "flop", Text: "They bet", Amount: 100},
			{Kind: games.EventFold, Who: games.Us, Round: "flop", Text: "You folded"},
		}, table.Log[2:])
	}
}

func TestAfterAnAllInTheHandPlaysItself(t *testing.T) {
	h := startHand(t, referee.B)
	h.play(Raise(stake - unit))
	require.Equal(t, []string{"call", "fold"}, h.listActionNames(referee.A))
	h.play(Call)
	line, err := json.Marshal(games.BuildHistoryLine(Game{}, games.PlayerGame{Hand: h.hands[referee.B], Result: h.results[referee.B]}))
	require.NoError(t, err)
	require.NoError(t, oracle.Check(line))
	require.Contains(t, string(line), `"matched":"200"`)
}

func TestARejectedActionNamesItsCause(t *testing.T) {
	h := startHand(t, referee.A)
	for action, cause := range map[referee.Action]string{
		Fold: "not an action", Call: "not an action", Wait: "not an action",
		Raise(0): "at least one unit", Raise(30): "whole units of 20", Raise(200): "more than your stack",
		{Name: "raise", Value: "lots"}: "lots",
	} {
		_, err := Game{}.ApplyAction(h.hands[referee.A], action)
		require.ErrorContains(t, err, cause)
	}
}

func TestACheckInAdvance(t *testing.T) {
	h := startHand(t, referee.A)
	h.choose(referee.B, Check)
	require.Equal(t, []string{"wait"}, h.listActionNames(referee.B))
	h.choose(referee.B, Wait)
	require.Equal(t, []string{"check"}, h.listActionNames(referee.B))

	h.choose(referee.B, Check)
	h.play(Check)
	require.Len(t, h.view(referee.B).Board, 3, "it is made behind a check")
	require.Equal(t, []string{"check"}, h.listActionNames(referee.B), "and only once")

	h.choose(referee.B, Check)
	h.play(Raise(unit))
	require.True(t, h.table(referee.B).ActionRequired, "a bet clears it")
	require.Empty(t, h.listActionNames(referee.A))
}

// On chain the opponent may make another move in the place of one that we had answered.
func TestAChoiceAnswersOnlyTheBetThatItWasMadeFor(t *testing.T) {
	for _, action := range []referee.Action{Call, Fold, Raise(unit)} {
		small, large := startHand(t, referee.A), startHand(t, referee.A)
		small.play(Raise(unit))
		large.play(Raise(5 * unit))
		require.NotEqual(t, small.table(referee.B).Step, large.table(referee.B).Step)
		small.choose(referee.B, action)
		require.NotZero(t, Game{}.NextMove(small.hands[referee.B]))
		large.hands[referee.B].Choice = small.hands[referee.B].Choice
		require.Zero(t, Game{}.NextMove(large.hands[referee.B]))
		require.True(t, large.table(referee.B).ActionRequired)
	}
}

func TestNoLinkIsRevealedEarly(t *testing.T) {
	for seed := range uint64(30) {
		for _, turn := range gametest.Play(t, Game{referee.V2}, terms, games.Random, games.Fixed, seed).Turns {
			reveal := Game{}.EarlyReveal(turn.Mover)
			require.True(t, reveal == nil || slices.Equal(reveal, turn.Move.Data[:linkSize]), "it is what the next move shows anyway")
			require.Nil(t, Game{}.EarlyReveal(turn.Waiter))
		}
	}
}

func TestALoserConcedesUnseen(t *testing.T) {
	phases := map[Phase]int{}
	for seed := range uint64(40) {
		match := checkedDown(t, referee.V2, seed)
		require.LessOrEqual(t, len(match.Turns), 12)
		for player := range match.Plays {
			table := match.Table(player)
			view := table.View.(View)
			phases[view.Phase]++
			require.Equal(t, view.Phase == Conceded && view.Winner == games.Us, view.Theirs.Cards == nil)
			require.Equal(t, map[games.Side]int64{games.Us: unit, games.Them: -unit}[view.Winner], table.Outcome.Net)
		}
	}
	require.Len(t, phases, 2)
}

func TestHandsAreRankedAndDescribed(t *testing.T) {
	worstFirst := [][2]string{
		{"A2345", "Ace high with 5-4-3-2"},
		{"23457+", "Seven high with 5-4-3-2 (boosted)"},
		{"AAKQJ", "Pair of aces with K-Q-J"},
		{"22345+", "Pair of twos with 5-4-3 (boosted)"},
		{"2233442", "Full house, twos over fours"},
		{"AAAKKK2", "Full house, aces over kings"},
		{"2345666", "Straight, six high"},
		{"89TJQKA", "Straight, ace high"},
		{"2222AAA", "Four twos with A"},
		{"2222222", "Five twos"},
	}
	held := func(i int) holeCards {
		symbols, boost := strings.CutSuffix(worstFirst[i][0], "+")
		h := holeCards{boost: boost}
		for _, symbol := range symbols {
			h.cards = append(h.cards, cards.Rank(2+strings.IndexRune(cards.Symbols, symbol)))
		}
		return h
	}
	for i := range worstFirst {
		require.Equal(t, worstFirst[i][1], held(i).best(nil).String())
		for j := range worstFirst {
			a, b := held(i), held(j)
			require.Equal(t, cmp.Compare(i, j), cmp.Compare(a.best(nil), b.best(nil)))
			require.Equal(t, cmp.Compare(i, j), oracle.CompareSpace(listSymbols(a.cards), a.boost, listSymbols(b.cards), b.boost))
		}
	}
}

func TestTheHouseBeatsRandomPlay(t *testing.T) {
	const hands = 2000
	var sum, squares float64
	for seed := range uint64(hands) {
		terms := terms
		terms.ProposerFirst = seed%2 == 0
		net := float64(gametest.Play(t, Game{referee.V2}, terms, games.House, games.Random, seed).Table(gametest.Proposer).Outcome.Net) / unit
		sum, squares = sum+net, squares+net*net
	}
	mean := sum / hands
	standardError := math.Sqrt((squares/hands - mean*mean) / (hands - 1))
	t.Logf("%.2f units a hand, %.1f standard errors", mean, mean/standardError)
	require.Greater(t, mean, 3*standardError)
}

func BenchmarkHouseDecision(b *testing.B) {
	table, random := startHand(b, referee.A).table(referee.A), rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		Game{}.ChooseBotAction(games.House, table, random)
	}
}

// BenchmarkFiveHundredRaises draws both tables after each raise, in version 1, which has no cap.
func BenchmarkFiveHundredRaises(b *testing.B) {
	for b.Loop() {
		f := newFixture(b, referee.V1)
		f.hand.Terms = referee.Terms{Game: Name, Stake: 1000, Unit: 1}
		h := f.startHand(referee.A)
		for range 500 {
			h.play(Raise(1))
			h.table(referee.A)
			h.table(referee.B)
		}
	}
}

package spacepoker

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/gametest"
	"hotpotato/games/oracle"
)

// newDeepFixture has stacks of 100 units.
func newDeepFixture(t *testing.T, version referee.Version) fixture {
	f := newFixture(t, version)
	f.hand.Terms.Stake = 100 * unit
	return f
}

// requireLegalRaises checks that the view, the actions and the validator all allow exactly the raises
// from minRaise up to the mover's stack.
func (f fixture) requireLegalRaises(h *scriptedHand, minRaise chia.Mojos) {
	seat := h.hands[0].Turn()
	view, position := h.view(seat), h.positions[len(h.positions)-1]
	require.Equal(f.t, minRaise, view.MinRaise)
	for raise := chia.Mojos(unit); raise <= view.MaxRaise+unit; raise += unit {
		expected := raise >= minRaise && raise <= view.MaxRaise
		_, err := Game{}.ApplyAction(h.hands[seat], Raise(raise))
		require.Equal(f.t, expected, err == nil, "the action to raise by %d", raise)
		require.Equal(f.t, expected, f.isLegal(position.State, encodeAmount(raise), view.MaxRaise), "a raise by %d", raise)
	}
}

func TestEachRoundHasOneBetAndThreeRaisesAndThenAllIn(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newDeepFixture(t, version)
		for _, opener := range []referee.Seat{referee.A, referee.B} {
			h := f.startHand(opener)
			for round := preflop; round >= river; round-- {
				if (round+int(opener))%2 == 0 {
					h.play(Check) // which is no bet
				}
				for range 3 {
					h.play(Raise(unit))
					f.requireLegalRaises(h, unit)
				}
				h.play(Raise(unit))
				minRaise := h.view(h.hands[0].Turn()).MaxRaise
				if version == referee.V1 {
					minRaise = unit
				}
				f.requireLegalRaises(h, minRaise)
				require.Equal(t, []string{"call", "fold", "raise"}, h.listActionNames(h.hands[0].Turn()))
				h.play(Call)
			}
			require.NotNil(t, h.results[0])
		}
	})
}

func TestACappedRound(t *testing.T) {
	h := newDeepFixture(t, referee.V2).startHand(referee.A)
	h.play(slices.Repeat([]referee.Action{Raise(unit)}, maxBetCount)...)
	table, view := h.table(referee.A), h.view(referee.A)
	require.Contains(t, table.Status, "call, fold or go all-in")
	require.Equal(t, view.MaxRaise, view.PotRaise(50))
	_, err := Game{}.ApplyAction(h.hands[referee.A], Raise(unit))
	require.ErrorContains(t, err, "the only raise is all-in")

	random := rand.New(rand.NewPCG(1, 1))
	for _, strategy := range games.Strategies {
		for range 20 {
			_, err := Game{}.ApplyAction(h.hands[referee.A], Game{}.ChooseBotAction(strategy, table, random))
			require.NoError(t, err, strategy)
		}
	}

	h.play(Raise(view.MaxRaise))
	require.Equal(t, []string{"call", "fold"}, h.listActionNames(referee.B))
	h.play(Call)
	requireOracleAgrees(t, games.PlayerGame{Hand: h.hands[referee.A], Result: h.results[referee.A]})
}

func requireOracleAgrees(t *testing.T, play games.PlayerGame) {
	line, err := json.Marshal(games.BuildHistoryLine(Game{}, play))
	require.NoError(t, err)
	require.NoError(t, oracle.Check(line))
}

func TestATimeoutBeforeTheDeal(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		h := newFixture(t, version).startHand(referee.A)
		lossByMoveCount := map[referee.Version][]int64{referee.V1: {stake, 0, unit}, referee.V2: {unit, unit, unit}}[version]
		for moveCount, loss := range lossByMoveCount {
			hand := h.hands[moveCount%2]
			hand.Moves, hand.Reveal = hand.Moves[:moveCount], nil
			result := referee.Result{Ending: referee.TimedOut, Paid: stake, Share: h.positions[moveCount].ShareOf(true)}
			require.Equal(t, -loss, result.Net(), "after %d moves", moveCount)
			play := games.PlayerGame{Hand: hand, Result: &result}
			require.NoError(t, games.Verify(Game{}, play))
			if version == referee.V2 {
				requireOracleAgrees(t, play)
			}
		}
	})
}

// B commits to A's commitment, and answers A's check with the link that A has just revealed.
func TestBCannotFollowTheChainOfA(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f, n := newFixture(t, version), 0
		for !winsToss(f.deriveLink(n, preflop), f.deriveLink(n, preflop+1)) {
			n++
		}
		h := f.startHand(referee.A)
		commitment, link := f.deriveLink(n, preflop+1), f.deriveLink(n, preflop)
		positions, err := h.positions[0].Replay([]referee.Move{
			{Data: commitment, Share: h.hands[0].Moves[0].Share}, {Data: commitment, Share: stake - unit}, {Data: link, Share: stake - unit},
		})
		require.NoError(t, err)
		require.Equal(t, version == referee.V1, f.isLegal(positions[3].State, link, stake-unit))
	})
}

// countWorstCaseMoves returns the most moves that seat makes from h on, if it never bets or raises and
// the opponent tries every check, call and smallest raise. It checks CountForcedMoves at each position.
func countWorstCaseMoves(t *testing.T, h *scriptedHand, seat referee.Seat) (worst int) {
	mover := h.hands[0].Turn()
	view := h.view(mover)
	actions := []referee.Action{view.CheckOrCall()}
	if mover != seat && view.MaxRaise > 0 {
		actions = append(actions, Raise(view.MinRaise))
	}
	for _, action := range actions {
		next := *h
		next.positions = slices.Clip(h.positions)
		next.play(action)
		moveCount := 0
		for index := len(h.hands[0].Moves); index < len(next.hands[0].Moves); index++ {
			if referee.Seat(index%2) == seat {
				moveCount++
			}
		}
		if next.results[0] == nil {
			moveCount += countWorstCaseMoves(t, &next, seat)
		}
		worst = max(worst, moveCount)
	}
	require.GreaterOrEqual(t, Game{}.CountForcedMoves(h.hands[seat]), worst, "after %d moves", len(h.hands[0].Moves))
	return worst
}

func TestForcedMovesAreBoundedAgainstEveryLineOfTheOpponent(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for _, opener := range []referee.Seat{referee.A, referee.B} {
			for raiseCount := range maxBetCount + 1 {
				h := newDeepFixture(t, version).startHand(opener)
				h.play(slices.Repeat([]referee.Action{Raise(unit)}, raiseCount)...)
				for _, seat := range []referee.Seat{referee.A, referee.B} {
					require.Positive(t, countWorstCaseMoves(t, h, seat))
				}
			}
		}
	})
}

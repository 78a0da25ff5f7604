package spacepoker

import (
	"cmp"
	"math"
	"math/rand/v2"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/cards"
)

// ChooseBotAction implements games.Game.
func (Game) ChooseBotAction(strategy games.Strategy, table games.Table, random *rand.Rand) referee.Action {
	view := table.View.(View)
	switch strategy {
	case games.Fixed:
		return view.CheckOrCall()
	case games.Random:
		name := table.Actions[random.IntN(len(table.Actions))].Name
		if name != raiseName {
			return referee.Action{Name: name}
		}
		return Raise(view.MinRaise + view.Unit*chia.Mojos(random.Uint64N(1+uint64((view.MaxRaise-view.MinRaise)/view.Unit))))
	case games.Easy:
		return chooseByCategory(view)
	default:
		return chooseByPotOdds(view, random)
	}
}

// CheckOrCall is the action that checks or calls.
func (v View) CheckOrCall() referee.Action {
	if v.ToCall > 0 {
		return Call
	}
	return Check
}

func (r Row) holeCards() holeCards { return holeCards{r.Cards, r.Boost} }

// chooseByCategory bets its good hands and calls with any pair, even one that lies on the board.
func chooseByCategory(view View) referee.Action {
	switch category := view.Mine.holeCards().best(view.Board).category(); {
	case category >= cards.TwoPair && view.ToCall == 0 && view.MaxRaise > 0:
		return Raise(view.PotRaise(50))
	case category == cards.HighCard && view.ToCall > 2*view.Unit:
		return Fold
	default:
		return view.CheckOrCall()
	}
}

// chooseByPotOdds bets the hands that are likely to be best and now and then one that is not, in the
// same sizes. It calls when the pot pays for the risk.
func chooseByPotOdds(view View, random *rand.Rand) referee.Action {
	const bluffBelow, bluffRate, betAbove, overbetAbove = 0.35, 0.2, 0.55, 0.95
	chance, pot, price := estimateEquity(view, random), float64(view.Pot), float64(view.ToCall)
	// A bet suggests a better hand than average, the more so the larger it is.
	chance = math.Pow(chance, 1+price/pot/2)
	bluff := view.ToCall == 0 && chance < bluffBelow && random.Float64() < bluffRate
	// Once the round is capped, the only raise is all-in, which may be many times the pot.
	canRaise := view.MaxRaise > 0 && (view.MinRaise <= view.Pot+view.ToCall || chance > overbetAbove)
	switch {
	case canRaise && (bluff || chance > betAbove+0.2*price/pot):
		return Raise(view.PotRaise(50 + 25*random.IntN(3)))
	case chance < price/(pot+price):
		return Fold
	default:
		return view.CheckOrCall()
	}
}

// estimateEquity estimates our part of the pot against an unknown hand, by dealing the rest many times.
func estimateEquity(view View, random *rand.Rand) float64 {
	const deals = 500
	mine, theirs := view.Mine.holeCards(), holeCards{cards: make([]cards.Rank, HoleSize)}
	board := make([]cards.Rank, BoardSize)
	known, halves := copy(board, view.Board), 0
	for range deals {
		for _, unknown := range [...][]cards.Rank{theirs.cards, board[known:]} {
			for i := range unknown {
				unknown[i] = cards.Rank(2 + random.IntN(rankCount))
			}
		}
		theirs.boost = random.IntN(boostOdds) == 0
		halves += 1 + cmp.Compare(mine.best(board), theirs.best(board))
	}
	return float64(halves) / (2 * deals)
}

package calpoker

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"hotpotato/engine/referee"
	"hotpotato/games"
)

// ChooseBotAction implements games.Game.
func (Game) ChooseBotAction(strategy games.Strategy, table games.Table, random *rand.Rand) referee.Action {
	view := table.View.(View)
	ours := newCardSet(view.Mine.Dealt)
	var give mask
	switch strategy {
	case games.Fixed:
		give = 0b1111
	case games.Random:
		give = giveMasks[random.IntN(len(giveMasks))]
	case games.Easy: // keeps its best four, with no thought for what the others complete
		give = slices.MaxFunc(giveMasks, func(a, b mask) int {
			return cmp.Compare(ours.selectByMask(^a).strength(), ours.selectByMask(^b).strength())
		})
	default:
		give = chooseByFictitiousPlay(ours, newCardSet(view.Theirs.Dealt), random)
	}
	return Give(ours.selectByMask(give).list())
}

// chooseByFictitiousPlay simulates the swap many times, each side answering all that the other has
// tried so far, and then takes one of its own answers at random. That tends to a mix of choices
// which knowing the bot does not help to beat.
func chooseByFictitiousPlay(ours, theirs cardSet, random *rand.Rand) mask {
	const choices, rounds = 70, 500 // ways to pick four of eight
	var theirGifts [choices]cardSet
	for j, give := range giveMasks {
		theirGifts[j] = theirs.selectByMask(give)
	}
	// Each side starts out expecting the other to have tried every choice once.
	var result [choices][choices]int8
	var ourGain, theirGain [choices]int
	for i, give := range giveMasks {
		ourGift := ours.selectByMask(give)
		for j, theirGift := range theirGifts {
			crossing := ourGift | theirGift
			won := cmp.Compare((ours ^ crossing).strength(), (theirs ^ crossing).strength())
			result[i][j] = int8(won)
			ourGain[i] += won
			theirGain[j] -= won
		}
	}
	var answers [rounds]mask
	for round := range answers {
		i, j := indexOfMax(ourGain[:]), indexOfMax(theirGain[:])
		answers[round] = giveMasks[i]
		for other := range choices {
			ourGain[other] += int(result[other][j])
			theirGain[other] -= int(result[i][other])
		}
	}
	return answers[random.IntN(rounds)]
}

func indexOfMax(gains []int) int { return slices.Index(gains, slices.Max(gains)) }

package calpoker

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Name is the game's name in terms, flags and history.
const Name = "calpoker"

var info = games.Info{
	Name:       Name,
	Title:      "California Poker",
	Summary:    "Eight open cards each. Give four away, then play your best five.",
	StakeStep:  1,
	Alternates: true,
	Rules: []games.Section{
		{Heading: "How to play", Text: "You both get eight cards, and you both see all sixteen. " +
			"Choose four of yours for your opponent, while they choose four for you. " +
			"Neither sees the other's choice until both are made. Then your best five cards play."},
		{Heading: "Payout", Text: "You put in the same stake and there are no bets. " +
			"The better five win both stakes. In a tie, each gets their own back."},
		{Heading: "Hands, best first", Text: "Straight flush\nFour of a kind\nFull house\nFlush\nStraight\n" +
			"Three of a kind\nTwo pair\nPair\nHigh card"},
		{Heading: "Close calls", Text: "Between hands of one kind, the rank of the biggest group decides, " +
			"and then the other cards from the top down. An ace is high, but also starts the lowest " +
			"straight, A-2-3-4-5. All suits are equal, and the three cards left over do not count."},
		{Heading: "Keys", Text: "1 to 8 pick a card or put it back. Enter gives the four away."},
	},
}

// Info implements games.Game.
func (Game) Info() games.Info { return info }

// DefaultTerms implements games.Game.
func (Game) DefaultTerms(stake chia.Mojos) referee.Terms {
	return referee.Terms{Game: Name, Stake: min(max(stake, 1), maxStake)}
}

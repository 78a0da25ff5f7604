package spacepoker

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Name is the game's name in terms, flags and history.
const Name = "spacepoker"

// defaultStackUnits is the number of units that a stake is split into, unless the players choose another.
const defaultStackUnits = 10

var info = games.Info{
	Name:       Name,
	Title:      "Space Poker",
	Summary:    "No-limit hold'em with no suits, an endless deck and a secret boost.",
	StakeStep:  1,
	HasUnit:    true,
	Alternates: true,
	Rules: []games.Section{
		{Heading: "How to play", Text: "You ante one unit and get two hidden cards. Five shared cards follow: " +
			"three, one and one. Bet before them and after each deal. Your best five of the seven play. " +
			"Cards have no suits, and any rank can come any number of times."},
		{Heading: "Hands, best first", Text: "Five of a kind\nFour of a kind\nStraight\nFull house\n" +
			"Three of a kind\nTwo pair\nPair\nHigh card"},
		{Heading: "Boost", Text: "One hand in three has a hidden boost. It beats any plain hand of the same kind: " +
			"a boosted pair of twos beats a pair of aces, but not two pair. After that, ranks decide. " +
			"An ace is only high, so A-2-3-4-5 is no straight."},
		{Heading: "Betting", Text: "Bet or raise any whole number of units, up to your stack. After a bet and " +
			"three raises you can only call, fold or go all-in. A call ends the " +
			"round, and whoever was called opens the next. The winner takes what both have matched; " +
			"the rest goes back."},
		{Heading: "Keys", Text: "C checks or calls, R bets or raises, F folds. Type an amount, or change it " +
			"with the arrows: H is half the pot, P the pot and A all-in. U switches between XCH, mojos and units."},
	},
}

// Info implements games.Game.
func (Game) Info() games.Info { return info }

// DefaultTerms implements games.Game.
func (Game) DefaultTerms(stake chia.Mojos) referee.Terms {
	stake = min(max(stake, 1), maxStake)
	unit := max(stake/defaultStackUnits, 1)
	return referee.Terms{Game: Name, Stake: stake - stake%unit, Unit: unit}
}

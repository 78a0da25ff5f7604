package krunk

import (
	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// Name is the game's name in terms, flags and history.
const Name = "krunk"

var info = games.Info{
	Name:      Name,
	Title:     "Krunk",
	Summary:   "Pick a five-letter word, and find theirs in as few guesses as you can.",
	StakeStep: stakeStep,
	Rules: []games.Section{
		{Heading: "How to play", Text: "You each pick a secret five-letter word, and have five guesses at the other's."},
		{Heading: "Clues", Text: "Green with a dot: the right place.\nAmber with a ring: somewhere else.\n" +
			"Grey: not in the word, or no more of that letter."},
		{Heading: "Payout", Text: "Each puts up the stake for their own word. Find theirs and you win:\n" +
			"Guess 1 or 2: all of it\nGuess 3: 20%\nGuess 4: 5%\nGuess 5: 1%"},
		{Heading: "Words", Text: "Secrets come from a list of common words, plurals included. " +
			"Guesses may be rarer. A word that is refused costs no guess."},
		{Heading: "Keys", Text: "Type a word and press Enter. You can type ahead while you wait. " +
			"F8 suggests a secret, and F9 hides it."},
	},
}

// Info implements games.Game.
func (Game) Info() games.Info { return info }

// DefaultTerms implements games.Game.
func (Game) DefaultTerms(stake chia.Mojos) referee.Terms {
	return referee.Terms{Game: Name, Stake: min(max(stake, stakeStep), maxStake) / stakeStep * stakeStep}
}

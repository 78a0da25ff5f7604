package krunk

import (
	"math/rand/v2"
	"slices"

	"hotpotato/engine/referee"
	"hotpotato/games"
)

// The fixed line's guesses cannot be secrets, so all five are wrong.
const fixedSecret = "CRANE"

var fixedGuesses = [MaxGuesses]string{"FJELD", "CLINT", "DUMKA", "BUMPH", "CRWTH"}

// ChooseBotAction implements games.Game.
func (Game) ChooseBotAction(strategy games.Strategy, table games.Table, random *rand.Rand) referee.Action {
	view := table.View.(View)
	rows, lists := view.Mine.Rows, SelectWordLists(view.Version)
	switch {
	case strategy == games.Fixed && view.MayGuess:
		// Entered before the word is picked, each guess shares a batch with a clue.
		return Guess(fixedGuesses[view.Mine.countGuesses():]...)
	case strategy == games.Fixed:
		return Pick(fixedSecret)
	case view.MayPick:
		return Pick(lists.Secrets.Random(random))
	case strategy == games.Random:
		return Guess(lists.Guesses.Random(random))
	}
	tries := 40
	if strategy == games.Easy { // remembers only the latest clue, and takes the first word that fits
		rows, tries = rows[max(0, len(rows)-1):], 1
	}
	candidates := listCandidates(lists.Secrets, rows)
	if len(candidates) == 0 { // a clue was false, which only playing on to the reveal can prove
		return Guess(lists.Secrets.Random(random))
	}
	return Guess(pickMostInformative(candidates, tries, random))
}

// listCandidates lists the secrets that would have given these clues.
func listCandidates(secrets *WordList, rows []Row) (words []string) {
	for i := range secrets.size() {
		word := secrets.word(i)
		if !slices.ContainsFunc(rows, func(row Row) bool { return computeClue(row.Word, word) != *row.Clue }) {
			words = append(words, word)
		}
	}
	return words
}

// pickMostInformative tries some of the words that are left, and gives the one that can get the most
// different clues: that has the best chance of a hit on the guess after. Trying only some keeps the
// bot quick, and leaves it no fixed opening for a picker to prepare against.
func pickMostInformative(candidates []string, tries int, random *rand.Rand) (best string) {
	most := 0
	for _, i := range random.Perm(len(candidates))[:min(tries, len(candidates))] {
		var seen [256]bool
		clues := 0
		for _, secret := range candidates {
			if clue := computeClue(candidates[i], secret).encode(); !seen[clue] {
				seen[clue] = true
				clues++
			}
		}
		if clues > most {
			best, most = candidates[i], clues
		}
	}
	return best
}

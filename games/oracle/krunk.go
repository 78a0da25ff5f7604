package oracle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

func krunkNet(line []byte, stake int64) (int64, error) {
	var game struct {
		Role, Secret string
		Guesses      []struct{ Word, Clue string }
	}
	if err := json.Unmarshal(line, &game); err != nil {
		return 0, err
	}
	sign, ok := map[string]int64{"guesser": 1, "picker": -1}[game.Role]
	if !ok || len(game.Secret) != 5 || len(game.Guesses) > 5 {
		return 0, errors.New("there must be a role, a five-letter secret and at most five guesses")
	}
	for i, guess := range game.Guesses {
		if len(guess.Word) != 5 || guess.Clue != KrunkClue(guess.Word, game.Secret) {
			return 0, fmt.Errorf("guess %d has the wrong clue", i+1)
		}
		if guess.Word != game.Secret {
			continue
		}
		if i != len(game.Guesses)-1 {
			return 0, errors.New("play went on after the word was found")
		}
		return sign * (stake / 100) * []int64{100, 100, 20, 5, 1}[i], nil
	}
	if len(game.Guesses) < 5 {
		return 0, errors.New("play stopped with guesses left")
	}
	return 0, nil
}

// KrunkClue scores a guess by crossing letters out of the secret, as one would on paper.
func KrunkClue(guess, secret string) string {
	clue, left := []rune("00000"), []byte(secret)
	for i := range clue {
		if guess[i] == secret[i] {
			clue[i], left[i] = '2', '-'
		}
	}
	for i := range clue {
		if at := slices.Index(left, guess[i]); clue[i] == '0' && at >= 0 {
			clue[i], left[at] = '1', '-'
		}
	}
	return string(clue)
}

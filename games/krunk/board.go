package krunk

import (
	"slices"

	"hotpotato/engine/chia"
	"hotpotato/engine/referee"
)

// A Board is one game, as far as one player can tell.
type Board struct {
	// Picked says that the word has been chosen. Secret is empty until this player knows it.
	Picked bool   `json:"picked"`
	Secret string `json:"secret,omitempty"`
	Rows   []Row  `json:"rows"`
	// Queue is this player's guesses that wait for their turn.
	Queue []string `json:"queue,omitempty"`
	// Revealed says that the last move has been made.
	Revealed bool `json:"revealed"`
	// ResultLabel says how the game ended, once it has.
	ResultLabel string `json:"verdict,omitempty"`
	// Net is what this player won or lost by it.
	Net int64 `json:"net,string"`
}

// A Row is a guess that has been sent. Its Clue is nil until it is answered.
type Row struct {
	Word string `json:"word"`
	Clue *Clue  `json:"clue"`
}

// String returns the word, by which a search of the history finds the game.
func (r Row) String() string { return r.Word }

func buildBoard(hand referee.GameState) Board {
	b := Board{Picked: len(hand.Moves) > 0, Rows: make([]Row, 0, MaxGuesses)}
	clues := new([MaxGuesses]Clue)
	for i, move := range hand.Moves {
		switch last := len(b.Rows) - 1; {
		case i == 0: // the commitment
		case i%2 == 1:
			b.Rows = append(b.Rows, Row{Word: string(move.Data)})
		case len(move.Data) == 1:
			clues[last], b.Rows[last].Clue = decodeClue(move.Data[0]), &clues[last]
		default:
			b.Secret, b.Revealed = string(move.Data[saltSize:]), true
			clues[last], b.Rows[last].Clue = computeClue(b.lastGuess(), b.Secret), &clues[last]
		}
	}
	switch {
	case b.Revealed:
	case hand.Seat == guesser:
		for word := range slices.Chunk(hand.Choice[min(len(hand.Choice), WordSize*len(b.Rows)):], WordSize) {
			b.Queue = append(b.Queue, string(word))
		}
	case len(hand.Choice) > 0:
		b.Secret, b.Picked = string(hand.Choice), true
	}
	return b
}

func (b Board) countGuesses() int { return len(b.Rows) + len(b.Queue) }

func (b Board) lastGuess() string { return b.Rows[len(b.Rows)-1].Word }

func (b Board) isSolved() bool { return len(b.Rows) > 0 && b.lastGuess() == b.Secret }

// Missed reports whether the word has been revealed without being found.
func (b Board) Missed() bool { return b.Revealed && !b.isSolved() }

// computePrizes returns what the guesser wins for finding the word with each guess.
func computePrizes(stake chia.Mojos) [MaxGuesses]chia.Mojos {
	return [MaxGuesses]chia.Mojos{stake, stake, stake / 5, stake / 20, stake / 100}
}

func (b Board) computePrize(stake chia.Mojos) chia.Mojos {
	if !b.isSolved() {
		return 0
	}
	return computePrizes(stake)[len(b.Rows)-1]
}

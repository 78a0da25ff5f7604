package krunk

// A Mark is what one letter of a guess earns. A better mark is greater.
type Mark byte

// The marks.
const (
	Absent Mark = iota
	Misplaced
	Correct
)

// A Clue is the marks of one guess.
type Clue [WordSize]Mark

// computeClue marks the letters in their right places first, and then shares out the secret's other
// letters from left to right.
func computeClue(guess, secret string) (clue Clue) {
	var unused [256]uint8
	for i := range clue {
		if guess[i] == secret[i] {
			clue[i] = Correct
		} else {
			unused[secret[i]]++
		}
	}
	for i := range clue {
		if clue[i] != Correct && unused[guess[i]] > 0 {
			clue[i] = Misplaced
			unused[guess[i]]--
		}
	}
	return clue
}

// encode returns the clue as a move. Flipping the top bit takes 128 from a signed byte.
func (c Clue) encode() (number byte) {
	for _, mark := range c {
		number = 3*number + byte(mark)
	}
	return number ^ 0x80
}

func decodeClue(move byte) (clue Clue) {
	number := move ^ 0x80
	for i := range clue {
		clue[WordSize-1-i], number = Mark(number%3), number/3
	}
	return clue
}

// String returns a digit for each mark: "01200".
func (c Clue) String() string {
	var digits [WordSize]byte
	for i, mark := range c {
		digits[i] = '0' + byte(mark)
	}
	return string(digits[:])
}

// MarshalText implements encoding.TextMarshaler.
func (c Clue) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

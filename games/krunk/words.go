package krunk

import (
	"bytes"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"sync"

	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
)

// WordSize is the number of letters in a word.
const WordSize = 5

var (
	//go:embed words/secrets.txt
	secretLinesV1 string
	//go:embed words/guesses.txt
	guessLinesV1 string
	//go:embed words/v2/secrets.txt
	secretLinesV2 string
	//go:embed words/v2/guesses.txt
	guessLinesV2 string

	wordListsV1 = newWordLists(secretLinesV1, guessLinesV1)
	wordListsV2 = newWordLists(secretLinesV2, guessLinesV2)
)

// WordLists are the words that may be picked, and the larger list of those that may be guessed.
type WordLists struct {
	Secrets, Guesses *WordList
}

func newWordLists(secretLines, guessLines string) WordLists {
	return WordLists{
		Secrets: &WordList{lines: secretLines, notFoundMessage: "is not on the list of secrets"},
		Guesses: &WordList{lines: guessLines, notFoundMessage: "is not on the word list"},
	}
}

// SelectWordLists returns the lists whose Merkle roots are in the validator of version.
func SelectWordLists(version referee.Version) WordLists {
	if version == referee.V1 {
		return wordListsV1
	}
	return wordListsV2
}

// A WordList is a set of words. It is searched where it lies, so loading it costs nothing.
type WordList struct {
	lines           string // sorted, in upper case
	notFoundMessage string

	// The Merkle tree is needed only to convict a cheat.
	buildTreeOnce sync.Once
	levels        [][]clvm.Hash
}

func (l *WordList) size() int { return len(l.lines) / (WordSize + 1) }

func (l *WordList) word(i int) string { return l.lines[i*(WordSize+1):][:WordSize] }

func (l *WordList) find(word string) (index int, found bool) {
	return sort.Find(l.size(), func(i int) int { return strings.Compare(word, l.word(i)) })
}

// Random returns any word of the list.
func (l *WordList) Random(random *rand.Rand) string { return l.word(random.IntN(l.size())) }

// Parse returns the word of the list that was typed, in either case, or says why there is none.
func (l *WordList) Parse(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	word := strings.ToUpper(typed)
	if len(typed) != WordSize || strings.ContainsFunc(word, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		return "", fmt.Errorf("%.40q is not five letters from A to Z", typed)
	}
	if _, found := l.find(word); !found {
		return "", fmt.Errorf("%s %s", word, l.notFoundMessage)
	}
	return word, nil
}

// gapBefore returns the least and greatest five bytes that lie between a word and the one before it. There
// is one more gap than there are words. Between neighbours with no room, the ends cross.
func (l *WordList) gapBefore(before int) []byte {
	low, high := make([]byte, WordSize), bytes.Repeat([]byte{0xff}, WordSize)
	if before > 0 {
		low = offsetWord(l.word(before-1), 1)
	}
	if before < l.size() {
		high = offsetWord(l.word(before), -1)
	}
	return slices.Concat(low, high)
}

// offsetWord adds to a word's last letter, which has room to go one either way.
func offsetWord(word string, by int) []byte {
	moved := []byte(word)
	moved[WordSize-1] = byte(int(moved[WordSize-1]) + by)
	return moved
}

// tree returns the Merkle tree of the gaps, from its leaves to its root. The odd node of a level goes
// up as it is.
func (l *WordList) tree() [][]clvm.Hash {
	l.buildTreeOnce.Do(func() {
		level := make([]clvm.Hash, l.size()+1)
		for i := range level {
			level[i] = clvm.AtomHash(l.gapBefore(i))
		}
		for l.levels = append(l.levels, level); len(level) > 1; l.levels = append(l.levels, level) {
			var above []clvm.Hash
			for pair := range slices.Chunk(level, 2) {
				above = append(above, hashPair(pair))
			}
			level = above
		}
	})
	return l.levels
}

func hashPair(pair []clvm.Hash) clvm.Hash {
	switch {
	case len(pair) == 1:
		return pair[0]
	case bytes.Compare(pair[0][:], pair[1][:]) > 0:
		return clvm.PairHash(pair[1], pair[0])
	default:
		return clvm.PairHash(pair[0], pair[1])
	}
}

// proveAbsence returns the evidence that five bytes are not in the list, or none if they are.
func (l *WordList) proveAbsence(word string) []*clvm.Node {
	index, found := l.find(word)
	if found {
		return nil
	}
	return []*clvm.Node{clvm.Atom(l.buildProof(index))}
}

// buildProof is a gap followed by its path to the root.
func (l *WordList) buildProof(index int) []byte {
	proof := l.gapBefore(index)
	for _, level := range l.tree() {
		if sibling := index ^ 1; sibling < len(level) {
			proof = append(proof, level[sibling][:]...)
		}
		index /= 2
	}
	return proof
}

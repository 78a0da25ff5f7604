package krunk

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games/gametest"
	"hotpotato/games/oracle"
)

const stake = 1000

var terms = referee.Terms{Game: Name, Stake: stake}

// A moveSequence is one game, in which the test makes every move.
type moveSequence struct {
	t        *testing.T
	position referee.Position
	moves    []referee.Move
	secret   string
	// hand has the version and the scope.
	hand referee.GameState
}

func newMoveSequence(t *testing.T, version referee.Version) moveSequence {
	return newMoveSequenceWithID(t, version, 0)
}

func newMoveSequenceWithID(t *testing.T, version referee.Version, gameID uint64) moveSequence {
	game, hand := Game{version}, referee.GameState{Terms: terms, Version: version, Scope: version.DeriveScope(chia.Hash{1}, gameID)}
	starts, err := game.InitialStates(terms)
	require.NoError(t, err)
	position := referee.NewInitialPosition(puzzles.Referee{Validator: game.Validator()}, starts[0].WithScope(hand.Scope))
	return moveSequence{t: t, position: position, hand: hand}
}

// playGuesses has the picker commit to a word and answer each guess truly, except that the last waits.
func playGuesses(t *testing.T, version referee.Version, secret string, guesses ...string) moveSequence {
	l := newMoveSequence(t, version)
	l.secret = secret
	commitment := l.hand.Commit(l.opening())
	l = l.play(commitment[:])
	for i, guess := range guesses {
		if i > 0 {
			l = l.clue(computeClue(guesses[i-1], secret))
		}
		l = l.play([]byte(guess))
	}
	return l
}

func (l moveSequence) opening() []byte { return []byte("sixteen salt now" + l.secret) }

func (l moveSequence) clue(clue Clue) moveSequence { return l.play([]byte{clue.encode()}) }

func (l moveSequence) play(data []byte) moveSequence {
	var err error
	l.position, err = l.position.ApplyMove(referee.Move{Data: data})
	require.NoError(l.t, err)
	l.moves = append(slices.Clip(l.moves), referee.Move{Data: data})
	return l
}

// isLegal asks the validator, which must not raise.
func (l moveSequence) isLegal(data []byte, share chia.Mojos, evidence *clvm.Node) bool {
	arguments := clvm.List(l.position.State, clvm.Atom(data), clvm.Uint(uint64(share)), evidence)
	verdict, _, err := clvm.Run(l.position.Coin.Validator, arguments, referee.MaxValidatorCost)
	require.NoError(l.t, err)
	return !verdict.IsNil()
}

// isSlashable reports whether the waiting player's client finds the move illegal.
func (l moveSequence) isSlashable(data []byte, share chia.Mojos) bool {
	waiter := l.hand
	waiter.Seat, waiter.Moves = referee.Seat(1-len(l.moves)%2), l.moves
	_, _, err := l.position.VerifyRemoteMove(Game{}, waiter, referee.Move{Data: data, Share: share})
	if err != nil {
		require.ErrorAs(l.t, err, new(*referee.IllegalMoveError))
	}
	return err != nil
}

var misses = []string{"SLATE", "ROUND", "CHIMP", "BAWDY", "FROGS"}

func TestEveryMoveHasItsLengthAndNoShare(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for _, c := range []struct {
			moveSequence
			limit, size int
		}{
			{newMoveSequence(t, version), 32, 32},
			{playGuesses(t, version, "CRANE"), 5, 5},
			{playGuesses(t, version, "CRANE", "SLATE"), 21, 1},
			{playGuesses(t, version, "CRANE", "SLATE").clue(Clue{}), 5, 5},
		} {
			require.Equal(t, c.limit, c.position.Coin.Last.Limit)
			for size := range 40 {
				require.Equal(t, size == c.size, c.isLegal(bytes.Repeat([]byte{'A'}, size), 0, clvm.Nil), "%d bytes for %d", size, c.size)
			}
			require.False(t, c.isLegal(bytes.Repeat([]byte{'A'}, c.size), 1, clvm.Nil))
		}
	})
}

func TestEveryClueCanBeSentButAllRightAndAFifth(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for made := 1; made <= MaxGuesses; made++ {
			l := playGuesses(t, version, "CRANE", misses[:made]...)
			for n := range 256 {
				require.Equal(t, n <= 241 && made < MaxGuesses, l.isLegal([]byte{byte(n - 128)}, 0, clvm.Nil), "clue %d after guess %d", n, made)
			}
		}
		for n := range 243 {
			require.Equal(t, byte(n-128), decodeClue(byte(n-128)).encode())
		}
	})
}

func TestTheClueThatIsAZeroByte(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		const secret, guess = "LEAST", "ELAIT"
		require.Equal(t, "11202", computeClue(guess, secret).String())
		l := playGuesses(t, version, secret, guess, secret)
		require.Equal(t, []byte{0}, l.moves[2].Data)
		require.False(t, l.isSlashable(l.opening(), stake))

		l = playGuesses(t, version, secret, "ROUND").play([]byte{0}).play([]byte(secret))
		require.True(t, l.isSlashable(l.opening(), stake), "it is no less a lie for being zero")
	})
}

func TestARevealPaysExactlyByItsRow(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for row, due := range []chia.Mojos{1000, 1000, 200, 50, 10, 0} {
			l := playGuesses(t, version, "CRANE", append(slices.Clone(misses[:row]), "CRANE")[:min(row+1, MaxGuesses)]...)
			for _, share := range []chia.Mojos{0, 1, 9, 10, 11, 50, 200, 999, 1000} {
				require.Equal(t, share != due, l.isSlashable(l.opening(), share), "row %d, share %d", row+1, share)
			}
		}
	})
}

func TestARevealAfterAWrongGuessIsSlashedUnlessItIsTheFifth(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for made := 1; made < MaxGuesses; made++ {
			l := playGuesses(t, version, "CRANE", misses[:made]...)
			for _, share := range []chia.Mojos{0, 10, 50, 200, 1000} {
				require.True(t, l.isSlashable(l.opening(), share))
			}
		}
	})
}

func TestTheCommitmentBinds(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		l := playGuesses(t, version, "CRANE", misses...)
		for at := range l.opening() {
			altered := l.opening()
			altered[at] ^= 1
			require.False(t, l.isLegal(altered, 0, clvm.Nil))
		}
		for _, secret := range []string{"", "CRAN", "CRANES"} {
			l := playGuesses(t, version, "CRANE")
			l.secret = secret
			commitment := l.hand.Commit(l.opening())
			short := newMoveSequence(t, version).play(commitment[:])
			for _, guess := range misses[:MaxGuesses-1] {
				short = short.play([]byte(guess)).clue(Clue{})
			}
			require.False(t, short.play([]byte("FROGS")).isLegal(l.opening(), 0, clvm.Nil), "%q is no word", secret)
		}
	})
}

func TestEachFalseClueIsProvedByItsOwnNumber(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for lie := 1; lie < MaxGuesses; lie++ {
			for made := lie + 1; made <= MaxGuesses; made++ { // the lie is the latest clue, then ever earlier
				l := playGuesses(t, version, "CRANE", misses[:lie]...).clue(Clue{Correct, Correct})
				for _, guess := range misses[lie : made-1] {
					l = l.play([]byte(guess)).clue(computeClue(guess, "CRANE"))
				}
				l = l.play([]byte("CRANE"))
				share := computePrizes(stake)[made-1]
				require.True(t, l.isSlashable(l.opening(), share))
				for number := range 256 {
					require.Equal(t, number != lie, l.isLegal(l.opening(), share, clvm.Atom([]byte{byte(number)})))
				}
				for _, junk := range []*clvm.Node{clvm.Atom([]byte{0, byte(lie)}), clvm.List(clvm.Int(int64(lie)))} {
					require.True(t, l.isLegal(l.opening(), share, junk))
				}
			}
		}
	})
}

func TestDenyingARightGuessIsAFalseClue(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		l := playGuesses(t, version, "CRANE", "CRANE").clue(Clue{Correct, Correct, Correct, Correct}).play([]byte("SLATE"))
		l = l.clue(computeClue("SLATE", "CRANE")).play([]byte("CRANE"))
		require.True(t, l.isSlashable(l.opening(), 200))
	})
}

// Three letters make every pattern of repeats likely.
func TestValidatorGoAndOracleScoreRepeatedLettersAlike(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		random := rand.New(rand.NewPCG(1, 1))
		word := func(n int) string {
			return string([]byte{"ABC"[n%3], "ABC"[n/3%3], "ABC"[n/9%3], "ABC"[n/27%3], "ABC"[n/81]})
		}
		for n := range 243 * 243 {
			guess, secret := word(n%243), word(n/243)
			clue := computeClue(guess, secret)
			if want := oracle.KrunkClue(guess, secret); clue.String() != want {
				t.Fatalf("%s against %s scores %v, not %s", guess, secret, clue, want)
			}
			if guess == secret || random.IntN(30) > 0 {
				continue
			}
			l := playGuesses(t, version, secret, guess, secret)
			require.True(t, l.isLegal(l.opening(), stake, clvm.Int(1)), "%s against %s", guess, secret)
			l = playGuesses(t, version, secret, guess).play([]byte{clue.encode() ^ 1}).play([]byte(secret))
			require.False(t, l.isLegal(l.opening(), stake, clvm.Int(1)), "%s against %s", guess, secret)
		}
	})
}

func TestAGuessOutsideTheListIsSlashed(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		guesses := SelectWordLists(version).Guesses
		l := playGuesses(t, version, "CRANE")
		first, last := guesses.word(0), guesses.word(guesses.size()-1)
		for _, guess := range []string{
			"crane", "CRAND", "CRANF", "XVIII", "AAAAA", "ZZZZZ", "CRAN\x00", "\x00\x00\x00\x00\x00", "\x80\x00\x00\x00\x00",
			"\xff\xff\xff\xff\xff", string(offsetWord(first, -1)), string(offsetWord(last, 1)),
		} {
			require.True(t, l.isSlashable([]byte(guess), 0), "%q", guess)
		}
		for _, guess := range []string{first, last, "CRANE", "CRWTH"} {
			require.False(t, l.isSlashable([]byte(guess), 0))
		}
	})
}

func TestASecretOutsideTheShorterListIsSlashed(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for secret, bad := range map[string]bool{"CRANE": false, "CRWTH": true, "crane": true, "\xff\x00\xff\x00\xff": true} {
			l := playGuesses(t, version, secret, misses...)
			require.Equal(t, bad, l.isSlashable(l.opening(), 0), "%q", secret)
		}
	})
}

func TestEveryGapHasAProofThatExcludesItsNeighbours(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		guesses := SelectWordLists(version).Guesses
		l := playGuesses(t, version, "CRANE")
		for index := guesses.size(); index >= 0; index -= 7 {
			proof := guesses.buildProof(index)
			low, high := proof[:WordSize], proof[WordSize:2*WordSize]
			if bytes.Compare(low, high) <= 0 {
				require.False(t, l.isLegal(low, 0, clvm.Atom(proof)))
				require.False(t, l.isLegal(high, 0, clvm.Atom(proof)))
			}
			for _, word := range []int{max(index-1, 0), min(index, guesses.size()-1)} {
				require.True(t, l.isLegal([]byte(guesses.word(word)), 0, clvm.Atom(proof)))
			}
		}
	})
}

func TestAForgedGapIsNotEvidence(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		guesses := SelectWordLists(version).Guesses
		l, guess := playGuesses(t, version, "CRANE"), []byte("CRWTH")
		index, _ := guesses.find("CRWTH")
		path := guesses.buildProof(index)[2*WordSize:]
		everything := []byte("\x00\x00\x00\x00\x00\xff\xff\xff\xff\xff")
		top := guesses.tree()[len(guesses.tree())-2]
		for _, evidence := range []*clvm.Node{
			clvm.Atom(everything), clvm.Atom(everything[:9]), clvm.Atom(slices.Concat(everything, path)), clvm.Atom(slices.Concat(everything, path[:31])),
			clvm.Atom(slices.Concat(top[0][:], top[1][:])), clvm.List(clvm.Atom(everything)),
			SelectWordLists(version).Secrets.proveAbsence("CRWTH")[0], // true, but of the other list
		} {
			require.True(t, l.isLegal(guess, 0, evidence))
		}
	})
}

// The copier repeats the opponent's commitment in the other game of the hand, relays each guess and
// clue between the two, and repeats the reveal. In version 1 that forces a tie.
func TestMirroringTheOpponentsGame(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		original := playGuesses(t, version, "CRANE", misses...)
		mirror := newMoveSequenceWithID(t, version, 2)
		for _, move := range original.moves {
			mirror = mirror.play(move.Data)
		}
		require.False(t, original.isSlashable(original.opening(), 0))
		require.Equal(t, version != referee.V1, mirror.isSlashable(original.opening(), 0))
	})
}

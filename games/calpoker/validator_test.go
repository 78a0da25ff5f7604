package calpoker

import (
	"cmp"
	"crypto/sha256"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/referee"
	"hotpotato/games"
	"hotpotato/games/gametest"
	"hotpotato/games/oracle"
)

const stake = 100

var terms = referee.Terms{Game: Name, Stake: stake, ProposerFirst: true}

func playHand(t testing.TB, version referee.Version, seed uint64) *gametest.Match {
	return gametest.Play(t, Game{version}, terms, games.Random, games.Random, seed)
}

func isLegal(t *testing.T, version referee.Version, state *clvm.Node, data []byte, share chia.Mojos, evidence *clvm.Node) bool {
	arguments := clvm.List(state, clvm.Atom(data), clvm.Uint(uint64(share)), evidence)
	verdict, _, err := clvm.Run(Game{version}.Validator(), arguments, referee.MaxValidatorCost)
	require.NoError(t, err)
	return !verdict.IsNil()
}

// lastState is the state before the show, in which A has committed to the salt and mask in opening.
func lastState(version referee.Version, shuffle, opening []byte, bGives mask) *clvm.Node {
	hand := referee.GameState{Version: version, Scope: referee.Scope{1}}
	step, pot, commitment, given := clvm.Int(5), clvm.Int(2*stake), hand.Commit(opening).Node(), clvm.Atom([]byte{bGives})
	if version == referee.V1 {
		return clvm.List(step, pot, clvm.Atom(shuffle), commitment, given)
	}
	known := clvm.Cons(clvm.Cons(clvm.Atom(shuffle), commitment), given)
	return clvm.Cons(clvm.Atom(hand.Scope[:]), clvm.Cons(step, clvm.Cons(pot, known)))
}

func hashParts(parts ...[]byte) []byte {
	hash := sha256.Sum256(slices.Concat(parts...))
	return hash[:]
}

func TestEveryMoveHasOneLength(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for step, turn := range playHand(t, version, 1).Turns {
			expected := []int{32, 16, 48, 1, 18}[step]
			require.Equal(t, expected, turn.Before.Coin.Last.Limit)
			padded := slices.Concat(turn.Move.Data, make([]byte, 64))
			for size := range 64 {
				require.Equal(t, size == expected, isLegal(t, version, turn.Before.State, padded[:size], turn.Move.Share, clvm.Nil), "step %d, %d bytes", step, size)
			}
		}
	})
}

func TestOnlyTheLastMoveMayDeclareAShare(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		for step, turn := range playHand(t, version, 1).Turns {
			require.Equal(t, step == moveShow, isLegal(t, version, turn.Before.State, turn.Move.Data, 1, clvm.Nil), "step %d", step)
		}
	})
}

func TestCommitmentsBind(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		turns := playHand(t, version, 2).Turns
		for step, committed := range map[int]int{moveCommitGive: seedSize, moveShow: saltSize + 1} {
			for at := range committed {
				data := slices.Clone(turns[step].Move.Data)
				data[at] = bits.RotateLeft8(data[at], 1) // a mask stays a mask
				honest := slices.Equal(data, turns[step].Move.Data)
				require.Equal(t, honest, isLegal(t, version, turns[step].Before.State, data, turns[step].Move.Share, clvm.Nil))
			}
		}
	})
}

func TestMasksNeedTheRightNumberOfBits(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		turns := playHand(t, version, 3).Turns
		salt := make([]byte, saltSize)
		for b := range 256 {
			m, count := []byte{byte(b)}, bits.OnesCount(uint(b))
			require.Equal(t, count == 4, isLegal(t, version, turns[moveSendGive].Before.State, m, 0, clvm.Nil), "B gives %08b", b)
			opening := slices.Concat(salt, m)
			require.Equal(t, count == 4, isLegal(t, version, lastState(version, hashParts(), opening, 15), append(opening, 31), 0, clvm.Nil), "A gives %08b", b)
			last := turns[moveShow]
			require.Equal(t, count == 5, isLegal(t, version, last.Before.State, slices.Concat(last.Move.Data[:17], m), 0, clvm.Nil), "A plays %08b", b)
		}
	})
}

// requireOwed checks that the least share which the evidence does not convict is owed.
func requireOwed(t *testing.T, version referee.Version, owed chia.Mojos, state *clvm.Node, data []byte, evidence mask) {
	t.Helper()
	require.True(t, isLegal(t, version, state, data, owed, clvm.Atom([]byte{evidence})), "%d is refused in %v", owed, state)
	require.True(t, owed == 0 || !isLegal(t, version, state, data, owed-1, clvm.Atom([]byte{evidence})), "less than %d passes in %v", owed, state)
}

func computeOracleShare(a, b cardSet) chia.Mojos {
	return chia.Mojos(stake + stake*oracle.ComparePoker(b.names(), a.names()))
}

func TestValidatorDealsAsGoDoes(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		random := rand.New(rand.NewPCG(1, 1))
		topBits := map[byte]int{}
		for seed := range uint64(100) {
			match := playHand(t, version, seed)
			last, held := match.Turns[moveShow], deriveKnownCards(match.Plays[gametest.Proposer][0].Hand).heldCards()
			topBits[hashParts(last.Mover.Secret.Seed[:], last.Waiter.Secret.Seed[:], []byte{0, 2 * stake})[0]>>7]++
			for range 5 {
				a, b := playMasks[random.IntN(len(playMasks))], playMasks[random.IntN(len(playMasks))]
				data := slices.Concat(last.Move.Data[:17], []byte{a})
				requireOwed(t, version, computeOracleShare(held[referee.A].selectByMask(a), held[referee.B].selectByMask(b)), last.Before.State, data, b)
			}
		}
		require.Greater(t, min(topBits[0], topBits[1]), 30)
	})
}

// shuffleFor makes a number, of either sign, that deals these hands.
func shuffleFor(hands [2]cardSet, negative bool) []byte {
	shuffle, weight := new(big.Int), big.NewInt(1)
	deck := cardSet(1<<deckSize - 1)
	for _, card := range slices.Concat(hands[0].list(), hands[1].list()) {
		index := (deck & (1<<card - 1)).size()
		shuffle.Add(shuffle, new(big.Int).Mul(weight, big.NewInt(int64(index))))
		weight.Mul(weight, big.NewInt(int64(deck.size())))
		deck ^= 1 << card
	}
	if negative {
		shuffle.Sub(shuffle, weight.Lsh(weight, 160))
	}
	return clvm.EncodeInt(shuffle)
}

// dealSimilarCards shuffles a part of the deck in which rare hands and close calls are common.
func dealSimilarCards(random *rand.Rand) []Card {
	ranks, suits := 13, 4
	switch random.IntN(4) {
	case 0:
		ranks = 3 + random.IntN(3)
	case 1:
		ranks = 6
	case 2:
		ranks, suits = 5+random.IntN(3), 2
	}
	var part []Card
	first := random.IntN(13)
	for rank := range ranks {
		for suit := range suits {
			part = append(part, Card((first+rank)%13*4+(first+suit)%4))
		}
	}
	random.Shuffle(len(part), func(i, j int) { part[i], part[j] = part[j], part[i] })
	return part
}

// requireRanked deals two fives at a real showdown, and checks that Go and the validator both pay
// as the oracle would.
func requireRanked(t *testing.T, version referee.Version, random *rand.Rand, a, b cardSet) {
	t.Helper()
	owed := computeOracleShare(a, b)
	require.Equal(t, owed, computeShareOfB(terms, a.strength(), b.strength()), "%v against %v", a, b)
	spare := ((1<<deckSize - 1) ^ a ^ b).list()
	random.Shuffle(len(spare), func(i, j int) { spare[i], spare[j] = spare[j], spare[i] })
	held := [2]cardSet{a | newCardSet(spare[:3]), b | newCardSet(spare[3:6])}
	fromB := held[0].selectByMask(giveMasks[random.IntN(len(giveMasks))])
	fromA := held[1].selectByMask(giveMasks[random.IntN(len(giveMasks))])
	dealt := [2]cardSet{held[0] ^ fromB ^ fromA, held[1] ^ fromB ^ fromA}
	opening := append(make([]byte, saltSize), dealt[0].maskOf(fromA))
	state := lastState(version, shuffleFor(dealt, random.IntN(2) == 0), opening, dealt[1].maskOf(fromB))
	requireOwed(t, version, owed, state, append(opening, held[0].maskOf(a)), held[1].maskOf(b))
}

func TestRandomNearTies(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		random := rand.New(rand.NewPCG(2, 2))
		ties := 0
		for i := range 2000 {
			ten := dealSimilarCards(random)[:10]
			switch i % 4 {
			case 0: // each side then tends to hold one suit
				slices.SortStableFunc(ten, func(a, b Card) int { return cmp.Compare(a.Suit(), b.Suit()) })
			case 1: // or few ranks
				slices.Sort(ten)
			}
			a, b := newCardSet(ten[:5]), newCardSet(ten[5:])
			requireRanked(t, version, random, a, b)
			if a.strength() == b.strength() {
				ties++
			}
		}
		require.Greater(t, ties, 10)
	})
}

// listDistinctFives returns a hand of each strength that starts with these ranks, counted from zero.
func listDistinctFives(ranks ...int) (fives []cardSet) {
	if len(ranks) < playSize {
		for rank := range slices.Min(append([]int{12}, ranks...)) + 1 {
			fives = append(fives, listDistinctFives(append(ranks, rank)...)...)
		}
		return fives
	}
	var mixed, flush cardSet
	for i, rank := range ranks {
		mixed |= 1 << (4*rank + i%4)
		flush |= 1 << (4 * rank)
	}
	return slices.DeleteFunc([]cardSet{mixed, flush}, func(s cardSet) bool { return s.size() < playSize })
}

func TestEveryHandLosesToTheNextThatCanMeetIt(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		random := rand.New(rand.NewPCG(4, 4))
		fives := listDistinctFives()
		slices.SortFunc(fives, func(a, b cardSet) int { return cmp.Compare(a.strength(), b.strength()) })
		require.Len(t, slices.CompactFunc(fives, func(a, b cardSet) bool { return a.strength() == b.strength() }), 7462)
		const clubs = cardSet(eachRank) << Clubs
		for i, worse := range fives {
		next:
			for _, better := range fives[i+1:] {
				for range 4 {
					if better = better&^clubs<<1 | better&clubs>>Clubs; better&worse == 0 { // in the next suits
						requireRanked(t, version, random, worse, better)
						break next
					}
				}
			}
		}
	})
}

func TestBestFiveOfEight(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 3000 {
		eight := newCardSet(dealSimilarCards(random)[:8])
		five := eight.selectByMask(eight.bestFive())
		require.Zero(t, oracle.ComparePoker(eight.names(), five.names()), "%v from %v", five, eight)
		require.Equal(t, eight.strength(), five.strength())
	}
}

// The deal is defined by halves: each half of a hand is drawn from the indexes the first left free.
func TestDealMatchesItsRecursiveDefinition(t *testing.T) {
	amongMissing := func(taken, places []int) (numbers []int) {
		for _, number := range places {
			for _, other := range taken {
				if other <= number {
					number++
				}
			}
			numbers = append(numbers, number)
		}
		return numbers
	}
	var v *big.Int
	var pick func(n, k int) []int
	pick = func(n, k int) []int {
		if k == 1 {
			_, remainder := v.DivMod(v, big.NewInt(int64(n)), new(big.Int))
			return []int{int(remainder.Int64())}
		}
		first := pick(n, k/2)
		return slices.Sorted(slices.Values(append(first, amongMissing(first, pick(n-k/2, k/2))...)))
	}
	for i := range byte(100) {
		seedA, seedB := []byte{i}, []byte{1}
		v = clvm.DecodeInt(hashParts(seedA, seedB, []byte{0x00, 0xc8}))
		a := pick(52, 8)
		var expected [2]cardSet
		for seat, hand := range [][]int{a, amongMissing(a, pick(44, 8))} {
			for _, card := range hand {
				expected[seat] |= 1 << card
			}
		}
		require.Equal(t, expected, deal(seedA, seedB, 200))
	}
}

func TestDealsAreUniform(t *testing.T) {
	const deals = 20_000
	var counts [2][deckSize]float64
	for i := range deals {
		hands := deal([]byte{byte(i), byte(i >> 8)}, nil, 200)
		require.Equal(t, 2*handSize, (hands[0] | hands[1]).size())
		for seat, hand := range hands {
			for _, card := range hand.all() {
				counts[seat][card]++
			}
		}
	}
	// Drawing without replacement narrows each count's variance by 44/51. With 51 degrees of
	// freedom, a fair deal falls outside these bounds about twice in a thousand.
	const expected = deals * handSize / float64(deckSize)
	for _, seat := range counts {
		var chiSquared float64
		for _, count := range seat {
			chiSquared += (count - expected) * (count - expected) / (expected * 44 / 51)
		}
		require.Greater(t, chiSquared, 25.0)
		require.Less(t, chiSquared, 88.0)
	}
}

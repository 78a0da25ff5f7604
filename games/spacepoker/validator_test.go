package spacepoker

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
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
	"hotpotato/games/cards"
	"hotpotato/games/gametest"
	"hotpotato/games/oracle"
)

const unit, stake = 20, 200

var terms = referee.Terms{Game: Name, Stake: stake, Unit: unit, ProposerFirst: true}

// A fixture builds the states and hash chains of one version.
type fixture struct {
	t testing.TB
	// hand has the terms, the version and the scope.
	hand referee.GameState
}

func newFixture(t testing.TB, version referee.Version) fixture {
	return fixture{t, referee.GameState{Terms: terms, Version: version, Scope: version.DeriveScope(chia.Hash{1}, 0)}}
}

func (f fixture) runValidator(state *clvm.Node, data []byte, share chia.Mojos, evidence *clvm.Node) *clvm.Node {
	arguments := clvm.List(state, clvm.Atom(data), clvm.Uint(uint64(share)), evidence)
	result, _, err := clvm.Run(Game{f.hand.Version}.Validator(), arguments, referee.MaxValidatorCost)
	require.NoError(f.t, err)
	return result
}

func (f fixture) isLegal(state *clvm.Node, data []byte, share chia.Mojos) bool {
	return !f.runValidator(state, data, share, clvm.Nil).IsNil()
}

// buildState returns the validator's state in a round with no raise yet.
func (f fixture) buildState(s stage, round int, matched, owed chia.Mojos, mine, theirs []byte) *clvm.Node {
	if f.hand.Version == referee.V1 {
		return clvm.List(clvm.Int(int64(s)), clvm.Int(stake), clvm.Int(unit), clvm.Int(int64(round)),
			clvm.Uint(uint64(matched)), clvm.Uint(uint64(owed)), clvm.Atom(mine), clvm.Atom(theirs))
	}
	state := clvm.Atom(theirs)
	for _, item := range slices.Backward([]*clvm.Node{
		clvm.Atom(f.hand.Scope[:]), clvm.Cons(clvm.Int(stake), clvm.Int(unit)), clvm.Int(int64(s)), clvm.Int(int64(round)),
		clvm.Uint(uint64(min(owed, 1))), clvm.Uint(uint64(stake - matched - owed)), clvm.Atom(mine),
	}) {
		state = clvm.Cons(item, state)
	}
	return state
}

// hashLink returns the link at index, given the one before it.
func (f fixture) hashLink(index int, previous []byte) []byte {
	link := hashLink(&f.hand, index, previous)
	return link[:]
}

// deriveLink returns the link at index of the chain that starts at newSeed(n).
func (f fixture) deriveLink(n, index int) []byte {
	hand := f.hand
	hand.Secret.Seed = newSeed(n)
	return deriveOwnLink(hand, index)
}

func newSeed(n int) (seed [seedSize]byte) {
	binary.BigEndian.PutUint64(seed[8:], uint64(n))
	return seed
}

func checkedDown(t testing.TB, version referee.Version, seed uint64) *gametest.Match {
	return gametest.Play(t, Game{version}, terms, games.Fixed, games.Fixed, seed)
}

func TestSharesAndLimitsOfEachMove(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		h := f.startHand(referee.A)
		h.play(Raise(40), Raise(20), Call, Check, Raise(60), Call, Check, Check, Check, Check)
		var shares, limits []int
		for i, move := range h.hands[0].Moves[:12] {
			shares, limits = append(shares, int(move.Share)), append(limits, h.positions[i+1].Coin.Last.Limit)
			for _, other := range []chia.Mojos{0, move.Share - 1, move.Share + 1, 2 * stake} {
				require.False(t, f.isLegal(h.positions[i].State, move.Data, other), "move %d with a share of %d", i, other)
			}
		}
		firstShare := map[referee.Version]int{referee.V1: stake, referee.V2: stake - unit}[version]
		require.Equal(t, []int{firstShare, 180, 180, 140, 120, 120, 120, 60, 60, 60, 60, 60}, shares)
		require.Equal(t, []int{32, 42, 42, 42, 42, 42, 42, 42, 42, 42, 42, 17}, limits)
	})
}

// A player can commit to bytes of any length, so a matching hash is not enough.
func TestLinksHaveOneLength(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		for size := range 43 {
			data := slices.Repeat([]byte{0x80}, size)
			other := make([]byte, linkSize)
			isLegalAt := func(s stage, round, committedIndex int) bool {
				return f.isLegal(f.buildState(s, round, unit, 0, f.hashLink(committedIndex, data), other), data, stake-unit)
			}
			require.Equal(t, size == 32, isLegalAt(stageCommitA, preflop, 0))
			require.Equal(t, size == 32, isLegalAt(stageCommitB, preflop, 0))
			require.Equal(t, size == 32, isLegalAt(stageToss, preflop, preflop+1))
			require.Equal(t, size == 32, isLegalAt(stageOpen, flop, flop+1))
			require.Equal(t, size == 32, isLegalAt(stageRespond, turn, turn))
			require.Equal(t, size == 16, isLegalAt(stageRespond, river, river))
			commitment := f.hashLink(1, data[:min(size, seedSize)])
			require.Equal(t, size == 16, f.isLegal(f.buildState(stageShow, 0, unit, 0, commitment, other), append(data, 31), stake))
		}
	})
}

func TestEveryLinkMustFollowTheLast(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		for seed := range uint64(8) {
			for _, turn := range checkedDown(t, version, seed).Turns[2:] {
				forged := slices.Clone(turn.Move.Data)
				forged[5] ^= 1
				require.False(t, f.isLegal(turn.Before.State, forged, turn.Move.Share))
			}
		}
	})
}

func TestBetsAreWholeUnitsWithinTheStack(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		own := f.deriveLink(1, flop)
		opening, answering := f.buildState(stageOpen, flop, 60, 0, f.hashLink(flop+1, own), own), f.buildState(stageRespond, flop, 40, 20, own, own)
		for value := int64(-220); value <= 220; value++ {
			amount, _ := clvm.Int(value).Atom()
			fits := value >= 0 && value <= stake-60 && value%unit == 0
			require.Equal(t, fits, f.isLegal(opening, slices.Concat(own, amount), stake-60), "a bet of %d", value)
			require.Equal(t, fits && value > 0, f.isLegal(answering, amount, stake-60), "a raise of %d", value)
			padded := slices.Concat([]byte{0}, amount)
			if value >= 0 {
				require.False(t, f.isLegal(opening, slices.Concat(own, padded), stake-60), "a padded bet of %d", value)
				require.False(t, f.isLegal(answering, padded, stake-60), "a padded raise of %d", value)
			}
		}
	})
}

func TestTheTossDecidesWhetherAMayBet(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		signs, wins := map[[2]byte]bool{}, 0
		for n := range 400 {
			a, b := f.deriveLink(n, preflop), f.deriveLink(-1-n, preflop)
			signs[[2]byte{a[0] >> 7, b[0] >> 7}] = true
			state, won := f.buildState(stageToss, preflop, unit, 0, f.hashLink(preflop+1, a), b), winsToss(a, b)
			require.Equal(t, won, f.isLegal(state, append(a, unit), stake-unit))
			expected := f.buildState(stageOpen, preflop, unit, 0, f.hashLink(preflop+1, b), a)
			if won {
				expected, wins = f.buildState(stageRespond, preflop, unit, 0, b, a), wins+1
			}
			require.Equal(t, clvm.Cons(clvm.Int(42), expected).String(), f.runValidator(state, a, stake-unit, clvm.Nil).String())
		}
		require.Len(t, signs, 4)
		require.InDelta(t, 200, wins, 30)
	})
}

// A showdownFixture is a last move to be made, by the player with the first seed.
type showdownFixture struct {
	fixture
	seeds [2][seedSize]byte
}

func (f fixture) newShowdown(n int) showdownFixture {
	return showdownFixture{f, [2][seedSize]byte{newSeed(n), newSeed(-1 - n)}}
}

const atRisk = 3 * unit

func (s showdownFixture) isSlashable(named mask, share chia.Mojos, evidence *clvm.Node) bool {
	state := s.buildState(stageShow, 0, atRisk, 0, s.hashLink(1, s.seeds[0][:]), s.seeds[1][:])
	return s.runValidator(state, append(s.seeds[0][:], named), share, evidence).IsNil()
}

func (s showdownFixture) cards() knownCards {
	s.hand.Secret.Seed = s.seeds[0]
	return deriveKnownCards(s.hand, bettingState{stage: stageShow, links: [2]chainLink{referee.B: {0, s.seeds[1][:]}}})
}

func byteOf(m mask) *clvm.Node { return clvm.Atom([]byte{m}) }

func TestMasksAreFiveOfSevenCards(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		s := f.newShowdown(1)
		for b := range 256 {
			valid := b < 128 && bits.OnesCount(uint(b)) == 5
			require.Equal(t, valid, !s.isSlashable(mask(b), 2*stake, clvm.Nil), "playing %08b", b)
			require.Equal(t, valid, s.isSlashable(31, 0, byteOf(mask(b))), "evidence %08b", b)
		}
		for _, junk := range []*clvm.Node{clvm.Nil, clvm.List(byteOf(31)), clvm.Atom([]byte{0, 31}), clvm.Atom([]byte{1, 31})} {
			require.False(t, s.isSlashable(31, 0, junk), "evidence %v", junk)
		}
	})
}

func picked(h holeCards, board []cards.Rank, m mask) (names []string) {
	for i, name := range listSymbols(slices.Concat(h.cards, board)) {
		if m>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return names
}

// requireOwed checks that the least share which the evidence does not convict is the oracle's.
func (s showdownFixture) requireOwed(t *testing.T, d knownCards, named, evidence mask) {
	lead := oracle.CompareSpace(picked(d.theirs, d.board, evidence), d.theirs.boost, picked(d.mine, d.board, named), d.mine.boost)
	require.Equal(t, lead, cmp.Compare(d.theirs.strength(d.board, evidence), d.mine.strength(d.board, named)), "%v", d)
	owed := chia.Mojos(stake + lead*atRisk)
	require.False(t, s.isSlashable(named, owed, byteOf(evidence)), "%d is refused in %v", owed, d)
	require.True(t, s.isSlashable(named, owed-1, byteOf(evidence)), "less than %d passes in %v", owed, d)
}

func anyFive(random *rand.Rand) (five mask) {
	for _, place := range random.Perm(HoleSize + BoardSize)[:playSize] {
		five |= 1 << place
	}
	return five
}

// The search finds deals for each meeting of two kinds of hand, with and without boosts, however rare.
func TestTheValidatorPaysAsTheOracleDoes(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		random := rand.New(rand.NewPCG(1, 1))
		met, winners := map[[2]strength]int{}, map[strength]bool{}
		for n := range 30_000 {
			s := f.newShowdown(n)
			d := s.cards()
			mine, theirs := d.mine.best(d.board), d.theirs.best(d.board)
			kinds := [2]strength{mine / boostBit, theirs / boostBit}
			if met[kinds]++; met[kinds] > 4 {
				continue
			}
			winners[max(mine, theirs)/boostBit] = true
			named, evidence := d.mine.bestFive(d.board), d.theirs.bestFive(d.board)
			require.Zero(t, oracle.CompareSpace(picked(d.mine, d.board, named), false, picked(d.mine, d.board, everyCard), false))
			s.requireOwed(t, d, named, evidence)
			s.requireOwed(t, d, named, anyFive(random))
			s.requireOwed(t, d, anyFive(random), evidence)
		}
		require.Len(t, winners, 2*len(shapes))
	})
}

// Redundant leading bytes are dropped before hashing, and a short seed is extended by its sign.
func TestMixReadsSignedNumbers(t *testing.T) {
	ones, zeros := slices.Repeat([]byte{0xff}, 32), make([]byte, 32)
	topBits := map[byte]bool{}
	for _, c := range []struct{ x, y, xor []byte }{
		{append(ones[:30:30], 1, 2), ones, []byte{0, 0xfe, 0xfd}},
		{ones[:16], zeros, []byte{0xff}},
		{zeros[:16], ones, []byte{0xff}},
		{ones[:16], ones, nil},
		{[]byte{0x7f}, []byte{0x01}, []byte{0x7e}},
	} {
		hash := sha256.Sum256(c.xor)
		topBits[hash[0]>>7] = true
		number := clvm.DecodeInt(hash[:])
		require.EqualValues(t, number.Mod(number, big.NewInt(int64(valueRange))).Int64(), mixLinks(c.x, c.y))
	}
	require.Len(t, topBits, 2)
}

func TestDealsAreUniformAndOneInThreeIsBoosted(t *testing.T) {
	gametest.RunVersions(t, func(t *testing.T, version referee.Version) {
		f := newFixture(t, version)
		const deals = 13 * 13 * 60
		var places [2*HoleSize + BoardSize][rankCount]float64
		var pairs [rankCount * rankCount]float64
		var boosts [2][rankCount]float64
		for n := range deals {
			d := f.newShowdown(n).cards()
			for place, rank := range slices.Concat(d.mine.cards, d.theirs.cards, d.board) {
				places[place][rank-2]++
			}
			pairs[int(d.mine.cards[0]-2)*rankCount+int(d.mine.cards[1]-2)]++
			for seat, held := range []holeCards{d.mine, d.theirs} {
				if held.boost {
					boosts[seat][held.cards[0]-2]++
				}
			}
		}
		chiSquare := func(counts []float64, total float64) (sum float64) {
			expected := total / float64(len(counts))
			for _, count := range counts {
				sum += (count - expected) * (count - expected) / expected
			}
			return sum
		}
		// Fair deals pass each limit 999 times in 1,000.
		for place := range places {
			require.Less(t, chiSquare(places[place][:], deals), 32.9, "card %d", place)
		}
		require.Less(t, chiSquare(pairs[:], deals), 230.4)
		for seat := range boosts {
			require.Less(t, chiSquare(boosts[seat][:], deals/3), 34.5)
			var total float64
			for _, count := range boosts[seat] {
				total += count
			}
			require.InDelta(t, 1.0/3, total/deals, 0.015)
		}
	})
}

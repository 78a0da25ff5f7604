package gametest

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/referee"
	"hotpotato/games"
)

// maxSlashCost leaves a slash cheap enough to outbid others in a full block.
const maxSlashCost = chia.MaxBundleCost / 20

// mutateBytes returns byte strings that differ from data in length, or at its ends and middle.
func mutateBytes(data []byte) (altered [][]byte) {
	n := len(data)
	altered = [][]byte{
		{}, {0}, {0xff}, data[:n/2], data[:max(n-1, 0)], slices.Concat(data, []byte{0}), slices.Concat([]byte{0}, data),
		make([]byte, n), bytes.Repeat([]byte{0xff}, n),
	}
	for _, at := range slices.Compact([]int{0, n / 2, n - 2, n - 1}) {
		for _, flip := range []byte{0x01, 0x80, 0x81} {
			if at >= 0 && at < n {
				flipped := slices.Clone(data)
				flipped[at] ^= flip
				altered = append(altered, flipped)
			}
		}
	}
	return slices.DeleteFunc(altered, func(other []byte) bool { return bytes.Equal(other, data) })
}

// mutateMove returns a turn's move, and others that differ from it in content or in share.
func mutateMove(turn Turn) (moves []referee.Move) {
	honest, pot := turn.Move, turn.Before.Coin.Amount
	shares := []chia.Mojos{honest.Share, max(honest.Share, 1) - 1, honest.Share + 1, 0, pot / 2, pot, pot + 1}
	for _, share := range slices.Compact(slices.Sorted(slices.Values(shares))) {
		moves = append(moves, referee.Move{Data: honest.Data, Share: share})
	}
	for _, data := range mutateBytes(honest.Data) {
		moves = append(moves, referee.Move{Data: data, Share: honest.Share})
	}
	return moves
}

// malformedEvidence is evidence of the wrong shape, size or range.
var malformedEvidence = func() []*clvm.Node {
	five := clvm.Atom([]byte{0x1f})
	return []*clvm.Node{
		clvm.Nil, clvm.Atom([]byte{0}), clvm.Int(-1), clvm.Int(5), clvm.Int(-8), clvm.Uint(1 << 63),
		clvm.Atom([]byte{0, 0x1f}), clvm.Atom([]byte{0x1f, 0}), clvm.Atom(make([]byte, 10)), clvm.Atom(make([]byte, 2000)),
		clvm.List(clvm.Nil), clvm.List(five), clvm.Cons(five, five), clvm.List(clvm.List(five, five), five, clvm.Nil),
	}
}()

func coinOf(puzzle puzzles.Referee) chia.Coin { return puzzle.Output().ChildOf(chia.Coin{}) }

// claimFor is a move with what its maker would declare: the truth if it passes the validator, and
// otherwise whatever the honest move did.
func claimFor(t *testing.T, turn Turn, move referee.Move) puzzles.Claim {
	next, err := turn.Before.ApplyMove(move)
	if err != nil {
		next, err = turn.Before.ApplyMove(turn.Move)
		require.NoError(t, err)
	}
	claim := next.Coin.Last
	claim.Move, claim.Share = move.Data, move.Share
	return claim
}

// isMoveAccepted reports whether the referee puzzle lets the move be made.
func isMoveAccepted(turn Turn, claim puzzles.Claim) bool {
	puzzle := turn.Before.Coin
	_, err := chia.Cost(puzzle.Move(coinOf(puzzle), claim).CoinSpend())
	return err == nil
}

// isSlashable reports whether the referee puzzle lets the move be slashed with this evidence.
func isSlashable(t *testing.T, turn Turn, claim puzzles.Claim, evidence *clvm.Node) bool {
	puzzle := turn.Before.Coin.Next(claim)
	cost, err := chia.Cost(puzzle.Slash(coinOf(puzzle), turn.Before.State, evidence).CoinSpend())
	if err == nil {
		require.Less(t, cost, uint64(maxSlashCost))
	}
	return err == nil
}

// runValidator runs the validator, which must not raise.
func runValidator(t *testing.T, turn Turn, move referee.Move, evidence *clvm.Node) *clvm.Node {
	arguments := clvm.List(turn.Before.State, clvm.Atom(move.Data), clvm.Uint(uint64(move.Share)), evidence)
	result, _, err := clvm.Run(turn.Before.Coin.Validator, arguments, referee.MaxValidatorCost)
	require.NoError(t, err, "on %v", arguments)
	return result
}

// requireResultIgnoresEvidence checks that no byte and no junk, as evidence, changes the verdict on
// a legal move.
func requireResultIgnoresEvidence(t *testing.T, turn Turn, move referee.Move) {
	want := runValidator(t, turn, move, clvm.Nil).Bytes()
	evidence := slices.Clone(malformedEvidence)
	for b := range 256 {
		evidence = append(evidence, clvm.Atom([]byte{byte(b)}))
	}
	for _, e := range evidence {
		if !bytes.Equal(want, runValidator(t, turn, move, e).Bytes()) {
			t.Fatalf("evidence %v, which Go did not find, changes the verdict on move %d: %x", e, len(turn.Mover.Moves), move.Data)
		}
	}
}

func checkIllegalMoves(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 20) {
		for i, move := range mutateMove(turn) {
			claim := claimFor(t, turn, move)
			next, hand, err := turn.Before.VerifyRemoteMove(game, turn.Waiter, move)
			illegalMove, isFoul := errors.AsType[*referee.IllegalMoveError](err)
			require.Equal(t, err == nil || isFoul, isMoveAccepted(turn, claim), "Go and the referee differ on %x: %v", move.Data, err)
			switch {
			case isFoul:
				require.True(t, isSlashable(t, turn, claim, illegalMove.Evidence), "%x escapes", move.Data)
				if illegalMove.Evidence.IsNil() {
					for _, evidence := range malformedEvidence {
						require.True(t, runValidator(t, turn, move, evidence).IsNil(), "%v shields %x", evidence, move.Data)
					}
				}
			case err == nil:
				if move.Share != turn.Move.Share {
					require.True(t, next.IsFinal() && move.Share > turn.Move.Share, "a share of %d passes for %d", move.Share, turn.Move.Share)
				}
				for _, evidence := range append(game.ListEvidence(hand), malformedEvidence[i%len(malformedEvidence)]) {
					require.False(t, isSlashable(t, turn, claim, evidence), "%v convicts %x", evidence, move.Data)
				}
				requireResultIgnoresEvidence(t, turn, move)
				plays := slices.Clone(turn.WaiterPlays)
				plays[turn.Index].Hand = hand
				require.NotPanics(t, func() { games.BuildTable(game, plays) })
			}
		}
	}
}

func checkClaims(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 10) {
		honest := claimFor(t, turn, turn.Move)
		for _, lie := range []puzzles.Claim{
			{Limit: honest.Limit + 1, After: honest.After},
			{Limit: max(honest.Limit-1, 0), After: honest.After},
			{Limit: honest.Limit, After: make([]byte, 32)},
			{Limit: honest.Limit, After: turn.Before.Coin.Last.After},
			{Limit: honest.Limit},
			{}, // the game is over
		} {
			lie.Move, lie.Share = honest.Move, honest.Share
			isLie := lie.Limit != honest.Limit || !bytes.Equal(lie.After, honest.After)
			require.True(t, isMoveAccepted(turn, lie))
			require.Equal(t, isLie, isSlashable(t, turn, lie, clvm.Nil), "%+v in place of %+v", lie, honest)
		}
	}
}

func checkEvidence(t *testing.T, game games.Game) {
	for _, turn := range sampleTurns(t, game, 5) {
		claim := claimFor(t, turn, turn.Move)
		for _, evidence := range malformedEvidence {
			require.False(t, isSlashable(t, turn, claim, evidence), "%v convicts an honest move", evidence)
		}
	}
}

// Fuzz runs each game's validator on any move, share and evidence in the states of real hands. It must
// never raise, and what it passes must not trouble the Go rules.
func Fuzz(f *testing.F, all []games.Game) {
	type sample struct {
		game games.Game
		Turn
	}
	var samples []sample
	for _, game := range all {
		for _, turn := range sampleTurns(f, game, 20) {
			f.Add(uint(len(samples)), turn.Move.Data, uint64(turn.Move.Share), []byte{0x1f})
			f.Add(uint(len(samples)), []byte{}, uint64(1), malformedEvidence[len(samples)%len(malformedEvidence)].Bytes())
			samples = append(samples, sample{game, turn})
		}
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte, share uint64, serialised []byte) {
		s := samples[which%uint(len(samples))]
		move := referee.Move{Data: data, Share: chia.Mojos(share)}
		evidence, err := clvm.Parse(serialised)
		if err != nil {
			evidence = clvm.Atom(serialised)
		}
		result := runValidator(t, s.Turn, move, evidence)
		next, hand, err := s.Before.VerifyRemoteMove(s.game, s.Waiter, move)
		if err != nil {
			return
		}
		require.Equal(t, runValidator(t, s.Turn, move, clvm.Nil).Bytes(), result.Bytes(), "evidence changes a legal move")
		plays := slices.Clone(s.WaiterPlays)
		plays[s.Index].Hand = hand
		games.BuildTable(s.game, plays)
		if !next.IsFinal() {
			s.game.NextMove(hand)
		}
	})
}

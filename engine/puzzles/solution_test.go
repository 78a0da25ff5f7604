package puzzles_test

import (
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/puzzles/puzzlestest"
)

// withReferences serialises tree, and refers back to whatever the parser's stack already holds.
func withReferences(tree, stack *clvm.Node) []byte {
	if path := pathTo(tree.Hash(), stack); path != nil {
		return append([]byte{0xfe}, clvm.Atom(path.Bytes()).Bytes()...)
	}
	first, rest, isPair := tree.Pair()
	if !isPair {
		return tree.Bytes()
	}
	return slices.Concat([]byte{0xff}, withReferences(first, stack), withReferences(rest, clvm.Cons(first, stack)))
}

func pathTo(target chia.Hash, from *clvm.Node) *big.Int {
	if from.Hash() == target {
		return big.NewInt(1)
	}
	if first, rest, isPair := from.Pair(); isPair {
		for bit, half := range []*clvm.Node{first, rest} {
			if path := pathTo(target, half); path != nil {
				return path.SetBit(path.Lsh(path, 1), 0, uint(bit))
			}
		}
	}
	return nil
}

func TestReadSolutionGivesWhatWasDeclared(t *testing.T) {
	channel, game, coin := puzzlestest.Channel, puzzlestest.NewGame, chia.Coin{}
	state, claim := puzzles.SignedState{State: puzzlestest.State(300)}, puzzlestest.Claim("abc", 200, puzzles.MaxLimit)
	state.Outputs[1].Amount = state.Outputs[0].Amount // to be referred back to
	for _, c := range []struct {
		spend puzzles.Spend
		want  puzzles.Solution
	}{
		{channel.Close(coin, state.Outputs), puzzles.Solution{Kind: puzzles.KindClose}},
		{channel.Unroll(coin, 0, state), puzzles.Solution{Kind: puzzles.KindUnroll, State: state.State}},
		{channel.Unroll(coin, 1, state), puzzles.Solution{Kind: puzzles.KindUnroll, Publisher: 1, State: state.State}},
		{puzzles.Unroll{}.Finish(coin), puzzles.Solution{Kind: puzzles.KindFinish}},
		{puzzles.Unroll{}.Preempt(coin, state), puzzles.Solution{Kind: puzzles.KindPreempt, State: state.State}},
		{game.Move(coin, claim), puzzles.Solution{Kind: puzzles.KindMove, Claim: claim}},
		{game.Accept(coin), puzzles.Solution{Kind: puzzles.KindAccept}},
		{game.TimeOut(coin), puzzles.Solution{Kind: puzzles.KindTimeout}},
		{game.Slash(coin, clvm.Nil, clvm.List(clvm.Nil)), puzzles.Solution{Kind: puzzles.KindSlash}},
	} {
		plain, compressed := c.spend.Solution.Bytes(), withReferences(c.spend.Solution, clvm.Nil)
		require.NotEqual(t, plain, compressed)
		for _, program := range [][]byte{plain, compressed} {
			got, err := puzzles.ReadSolution(program)
			require.NoError(t, err)
			require.Equal(t, c.want, got)
		}
	}
}

// What the chain accepts must be readable, or we could not follow our money.
func TestEveryAcceptedSpendLeadsToItsCoins(t *testing.T) {
	read := map[puzzles.Kind]bool{}
	for _, c := range puzzlestest.Cases() {
		if c.ExpectedErr != nil || strings.HasPrefix(c.Name, "keyed") || c.Name == "launch" {
			continue
		}
		got, err := puzzles.ReadSolution(c.Spend.Solution.Bytes())
		require.NoError(t, err, c.Name)
		require.True(t, strings.HasPrefix(c.Name, string(got.Kind)), "%s is read as %s", c.Name, got.Kind)
		read[got.Kind] = true
		switch got.Kind {
		case puzzles.KindUnroll:
			unroll := puzzles.Unroll{Channel: puzzlestest.Channel, Publisher: got.Publisher, State: got.State}
			unroll.Channel.Set = c.Set
			outputs := []puzzles.Output{unroll.Output()}
			latch, found, err := unroll.Channel.FindLatch(c.Spend.Solution.Bytes())
			require.NoError(t, err, c.Name)
			if found {
				outputs = append(outputs, latch.Output())
			}
			require.Equal(t, c.ExpectedOutputs, outputs, c.Name)
		case puzzles.KindPreempt:
			require.Equal(t, c.ExpectedOutputs, got.State.Outputs, c.Name)
		case puzzles.KindMove:
			require.Equal(t, c.Spend.Signed.Bytes(), puzzlestest.NewGame.Move(chia.Coin{}, got.Claim).Signed.Bytes(), c.Name)
		}
	}
	require.Len(t, read, 11)
}

func TestReadSolutionRefusesOtherShapes(t *testing.T) {
	text, one, list := clvm.Text, clvm.Int(1), clvm.List
	preempt := func(outputs *clvm.Node) []byte { return list(text("preempt"), one, outputs).Bytes() }
	create := func(hash, amount *clvm.Node) *clvm.Node { return list(chia.Condition(chia.OpCreateCoin, hash, amount)) }
	for name, program := range map[string][]byte{
		"nothing":               nil,
		"cut short":             {0xff, 0x85},
		"an atom":               text("accept").Bytes(),
		"an unknown kind":       list(text("other")).Bytes(),
		"a list for a kind":     list(list(text("accept"))).Bytes(),
		"two branches":          list(list(one), list(one), text("accept")).Bytes(),
		"a third publisher":     list(text("unroll"), clvm.Int(2), one, clvm.Nil).Bytes(),
		"no state":              list(text("unroll"), one).Bytes(),
		"a negative sequence":   list(text("preempt"), clvm.Int(-1), clvm.Nil).Bytes(),
		"an atom for outputs":   preempt(one),
		"an atom for an output": preempt(list(one)),
		"a short puzzle hash":   preempt(create(clvm.Atom(make([]byte, 31)), one)),
		"a long puzzle hash":    preempt(create(clvm.Atom(make([]byte, 33)), one)),
		"a padded amount":       preempt(create(chia.Hash{}.Node(), clvm.Atom([]byte{0, 1}))),
		"another condition":     preempt(list(chia.Condition(chia.OpRemark, chia.Hash{}.Node(), one))),
		"a list for a move":     list(text("move"), list(one), one, one, clvm.Nil).Bytes(),
		"too large a limit":     list(text("move"), one, one, clvm.Int(puzzles.MaxLimit+1), clvm.Nil).Bytes(),
		"no commitment":         list(text("move"), one, one, one).Bytes(),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := puzzles.ReadSolution(program)
			require.ErrorContains(t, err, "reading a solution")
		})
	}
}

// Whatever is read from a solution is read again from the one that we would write for it.
func FuzzReadSolution(f *testing.F) {
	for _, c := range puzzlestest.ListValidCases() {
		f.Add(c.Spend.Solution.Bytes())
		if c.Set.IsV1() { // withReferences is too slow for a revealed branch
			f.Add(withReferences(c.Spend.Solution, clvm.Nil))
		}
	}
	f.Fuzz(func(t *testing.T, program []byte) {
		got, err := puzzles.ReadSolution(program)
		var rebuilt puzzles.Spend
		switch {
		case err != nil:
			require.Zero(t, got)
			return
		case got.Kind == puzzles.KindUnroll:
			rebuilt = puzzles.Channel{}.Unroll(chia.Coin{}, got.Publisher, puzzles.SignedState{State: got.State})
		case got.Kind == puzzles.KindPreempt:
			rebuilt = puzzles.Unroll{}.Preempt(chia.Coin{}, puzzles.SignedState{State: got.State})
		case got.Kind == puzzles.KindMove:
			rebuilt = puzzlestest.NewGame.Move(chia.Coin{}, got.Claim)
		default:
			require.Equal(t, puzzles.Solution{Kind: got.Kind}, got)
			return
		}
		again, err := puzzles.ReadSolution(rebuilt.Solution.Bytes())
		require.NoError(t, err)
		require.Equal(t, got, again)
	})
}

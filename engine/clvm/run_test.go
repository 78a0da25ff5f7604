package clvm_test

import (
	"crypto/sha256"
	_ "embed"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"hotpotato/engine/clvm"
)

const q, a, c, x, concat = 1, 2, 4, 8, 14

//go:embed testdata/shuffle.hex
var shuffleHex string

var (
	shuffle    = clvm.MustParseHex(shuffleHex)
	shuffleEnv = clvm.List(clvm.Text("seed"), clvm.Int(16))
	whole      = clvm.Int(1) // the path to the environment itself
)

func call(opcode int64, args ...*clvm.Node) *clvm.Node {
	return clvm.Cons(clvm.Int(opcode), clvm.List(args...))
}

func quote(value *clvm.Node) *clvm.Node { return clvm.Cons(clvm.Int(q), value) }

// doubled runs last in an environment that has been paired with itself a hundred times.
func doubled(last *clvm.Node) *clvm.Node {
	for range 100 {
		last = call(a, quote(last), call(c, whole, whole))
	}
	return last
}

func TestCompiledProgram(t *testing.T) {
	var cards []int64
	for seed := sha256.Sum256([]byte("seed")); len(cards) < 16; seed = sha256.Sum256(seed[:]) {
		cards = append(cards, new(big.Int).Mod(clvm.DecodeInt(seed[:]), big.NewInt(52)).Int64())
	}
	var want []*clvm.Node
	for _, card := range slices.Sorted(slices.Values(cards)) {
		want = append(want, clvm.Int(card))
	}
	result, cost, err := clvm.Run(shuffle, shuffleEnv, math.MaxUint64)
	require.NoError(t, err)

	_, _, err = clvm.Run(shuffle, shuffleEnv, cost)
	require.NoError(t, err)
	_, _, err = clvm.Run(shuffle, clvm.List(clvm.Text("other"), clvm.Int(99)), cost)
	require.ErrorIs(t, err, clvm.ErrCostExceeded)
	_, _, err = clvm.Run(shuffle, shuffleEnv, cost-1)
	require.ErrorIs(t, err, clvm.ErrCostExceeded)
	require.Equal(t, clvm.List(want...).String(), result.String(), "later runs leave a result alone")
}

func TestResultsOfAnySizeOutliveConcurrentRuns(t *testing.T) {
	counts := []int64{1, 16, 40, 300} // the largest outgrows the memory that runs reuse
	results, texts := make([]*clvm.Node, len(counts)), make([]string, len(counts))
	var runs errgroup.Group
	for i, count := range counts {
		runs.Go(func() (err error) {
			if results[i], _, err = clvm.Run(shuffle, clvm.List(clvm.Nil, clvm.Int(count)), math.MaxUint64); err != nil {
				return err
			}
			texts[i] = results[i].String()
			_, _, err = clvm.Run(shuffle, shuffleEnv, math.MaxUint64)
			return err
		})
	}
	require.NoError(t, runs.Wait())
	for i, result := range results {
		cards, _ := result.Items()
		require.Len(t, cards, int(counts[i]))
		require.Equal(t, texts[i], result.String())
		require.Equal(t, clvm.List(cards...).Hash(), result.Hash())
	}
}

func TestSharedBranchesStayShared(t *testing.T) {
	result, _, err := clvm.Run(doubled(whole), clvm.Nil, math.MaxUint64)
	require.NoError(t, err)
	first, rest, _ := result.Pair()
	require.Same(t, first, rest)
}

// Each result of arithmetic is checked on both sides of the switch from int64 to big.Int.
func TestArithmeticAtTheEdgesOfMachineWords(t *testing.T) {
	floor := func(z, x, y *big.Int) *big.Int {
		ratio := new(big.Rat).SetFrac(x, y)
		return z.Div(ratio.Num(), ratio.Denom())
	}
	var edges []*big.Int
	for _, bits := range []uint{1, 7, 31, 55, 63, 64, 255} {
		power := new(big.Int).Lsh(big.NewInt(1), bits)
		edges = append(edges, power, new(big.Int).Neg(power), new(big.Int).Not(power), new(big.Int).Sub(power, big.NewInt(1)))
	}
	for opcode, operation := range map[int64]func(z, x, y *big.Int) *big.Int{
		16: (*big.Int).Add, 17: (*big.Int).Sub, 18: (*big.Int).Mul, 19: floor,
		24: (*big.Int).And, 25: (*big.Int).Or, 26: (*big.Int).Xor,
		61: func(z, x, y *big.Int) *big.Int { return z.Sub(x, z.Mul(floor(z, x, y), y)) },
	} {
		for _, left := range edges {
			for _, right := range edges {
				program := call(opcode, quote(clvm.Atom(clvm.EncodeInt(left))), quote(clvm.Atom(clvm.EncodeInt(right))))
				result, _, err := clvm.Run(program, clvm.Nil, math.MaxUint64)
				require.NoError(t, err)
				require.Equal(t, clvm.Atom(clvm.EncodeInt(operation(new(big.Int), left, right))).Bytes(), result.Bytes(), program)
			}
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for cause, program := range map[string]*clvm.Node{
		"raised (0x07)":                  call(x, quote(clvm.Int(7))),
		"raised ((((":                    doubled(call(x, whole)),
		"operator 0x1d is not supported": call(29),
		"= cannot take 1 arguments":      call(9, whole),
		"of the right length":            call(a),
		"concat cannot take a pair":      call(concat, whole),
		"f and r cannot take an atom":    call(5, clvm.Nil),
		"into an atom":                   clvm.Int(4),
		"not a list":                     clvm.Cons(clvm.Int(concat), whole),
		"division by zero":               call(19, quote(whole), clvm.Nil),
		"costs too much":                 call(a, whole, whole),
		"nest deeper":                    call(c, call(a, whole, whole), clvm.Nil),
	} {
		_, _, err := clvm.Run(program, program, 50_000_000)
		require.ErrorContains(t, err, cause)
	}
	_, _, err := clvm.Run(call(concat, slices.Repeat([]*clvm.Node{whole}, 300)...), clvm.Atom(make([]byte, 1<<20)), math.MaxUint64)
	require.ErrorContains(t, err, "needs more than")
}

func BenchmarkRun(b *testing.B) {
	var cost uint64
	for b.Loop() {
		var err error
		if _, cost, err = clvm.Run(shuffle, shuffleEnv, math.MaxUint64); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cost), "cost/op")
}

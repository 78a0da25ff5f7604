package clvm_test

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/clvm"
)

func parseHex(t *testing.T, text string) (*clvm.Node, error) {
	t.Helper()
	b, err := hex.DecodeString(text)
	require.NoError(t, err)
	return clvm.Parse(b)
}

func TestWireForm(t *testing.T) {
	zeros := func(n int) *clvm.Node { return clvm.Atom(make([]byte, n)) }
	for wire, node := range map[string]*clvm.Node{
		"80": clvm.Nil, "00": zeros(1), "7f": clvm.Int(127), "8180": clvm.Int(-128), "820080": clvm.Uint(128),
		"ff01ff82686980":                        clvm.List(clvm.Int(1), clvm.Text("hi")),
		"ff02ffff0105ffff04ffff0107ff018080":    clvm.Curry(clvm.Int(5), clvm.Int(7)),
		"bf" + strings.Repeat("00", 63):         zeros(63),
		"c040" + strings.Repeat("00", 64):       zeros(64),
		"e02000" + strings.Repeat("00", 0x2000): zeros(0x2000),
	} {
		require.Equal(t, wire, hex.EncodeToString(node.Bytes()))
		require.Equal(t, node.Hash(), clvm.MustParseHex(wire+"\n").Hash())
	}
}

func TestTreeHash(t *testing.T) {
	require.Equal(t, "4bf5122f344554c53bde2ebb8cd2b7e3d1600ad631c385a5d7cce23c7785459a", clvm.Nil.Hash().String())
	long := bytes.Repeat([]byte{7}, 200)
	require.Equal(t, clvm.PairHash(clvm.AtomHash(long), clvm.AtomHash(nil)), clvm.List(clvm.Atom(long)).Hash())
}

func TestNodesDoNotChangeWithTheirSource(t *testing.T) {
	source := []byte{0x82, 1, 2}
	parsed, err := clvm.Parse(source)
	require.NoError(t, err)
	atom := clvm.Atom(source[1:])
	clear(source)
	require.Equal(t, "(0x0102 . 0x0102)", clvm.Cons(parsed, atom).String())
}

func TestBackReferences(t *testing.T) {
	for wire, want := range map[string]string{
		"ff826869fe02":     "(0x6869 . 0x6869)",
		"ff826869fe01":     "(0x6869 0x6869)",
		"ffff0102ff03fe0d": "((0x01 . 0x02) 0x03 . 0x02)",
	} {
		node, err := parseHex(t, wire)
		require.NoError(t, err)
		require.Equal(t, want, node.String())
	}
	_, err := clvm.ParsePlain([]byte{0xff, 1, 0xfe, 2})
	require.ErrorContains(t, err, "not allowed")
}

func TestParseRefusesBadInput(t *testing.T) {
	doubling := strings.Repeat("ff", 200) + "01" + strings.Repeat("fe02", 200)
	for cause, wires := range map[string][]string{
		"cut short":  {"", "ff01", "8201", "c0", "fe", "fbffffffff"},
		"follow":     {"0101"},
		"at nothing": {"fe02"},
		"larger":     {doubling, "fc", strings.Repeat("ff", clvm.MaxSize+1)},
	} {
		for _, wire := range wires {
			_, err := parseHex(t, wire)
			require.ErrorContains(t, err, cause)
		}
	}
}

func TestNestingThatFitsABlockIsRead(t *testing.T) {
	const depth = 460_000
	wire := append(bytes.Repeat([]byte{0xff}, depth), bytes.Repeat([]byte{0x80}, depth+1)...)
	node, err := clvm.Parse(wire)
	require.NoError(t, err)
	require.Equal(t, wire, node.Bytes())
	require.NotZero(t, node.Hash())
	require.Less(t, len(node.String()), 5000)
}

func TestIntegersAreShortest(t *testing.T) {
	for shift := range 63 {
		for _, v := range []int64{1 << shift, 1<<shift - 1, -1 << shift, -1<<shift - 1} {
			atom, _ := clvm.Int(v).Atom()
			require.Equal(t, v, clvm.DecodeInt(atom).Int64())
			require.Equal(t, string(atom), string(clvm.EncodeInt(big.NewInt(v))))
			unsigned, ok := clvm.Int(v).Uint64()
			require.Equal(t, v >= 0, ok)
			require.EqualValues(t, max(v, 0), unsigned)
		}
	}
	largest, _ := clvm.Uint(math.MaxUint64).Uint64()
	require.Equal(t, uint64(math.MaxUint64), largest)
	for _, wire := range []string{"00", "820001", "89010000000000000000", "8a00800000000000000000", "ff8080"} {
		_, ok := clvm.MustParseHex(wire).Uint64()
		require.False(t, ok, wire)
	}
}

func TestItemsNeedAProperList(t *testing.T) {
	items, ok := clvm.List(clvm.Int(1), clvm.Nil).Items()
	require.True(t, ok)
	require.Equal(t, []*clvm.Node{clvm.Int(1), clvm.Nil}, items)
	_, ok = clvm.Cons(clvm.Nil, clvm.Int(1)).Items()
	require.False(t, ok)
}

func TestHashText(t *testing.T) {
	var read clvm.Hash
	want := clvm.Hash{0xab}
	for _, text := range []string{want.String(), "0x" + want.String()} {
		require.NoError(t, read.UnmarshalText([]byte(text)))
		require.Equal(t, want, read)
	}
	require.ErrorContains(t, read.UnmarshalText([]byte("0xab")), "32 bytes")
}

func FuzzParseAndRun(f *testing.F) {
	for _, seed := range []string{"ff10ffff0105ff0180", "ff826869fe02", "ff02ff01ff0180", "ff0cffff0183616263ffff010180"} {
		wire, err := hex.DecodeString(seed)
		require.NoError(f, err)
		f.Add(wire)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		node, err := clvm.Parse(wire)
		if err != nil {
			return
		}
		again, err := clvm.ParsePlain(node.Bytes())
		require.NoError(t, err)
		require.Equal(t, node.Hash(), again.Hash())
		const maxCost = 1_000_000
		if _, cost, err := clvm.Run(node, node, maxCost); err == nil {
			require.LessOrEqual(t, cost, uint64(maxCost))
		}
	})
}

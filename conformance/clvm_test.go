//go:build conformance

package conformance

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

var opcodes = map[string]int64{
	"q": 1, "a": 2, "i": 3, "c": 4, "f": 5, "r": 6, "l": 7, "x": 8, "=": 9, ">s": 10, "sha256": 11, "substr": 12,
	"strlen": 13, "concat": 14, "+": 16, "-": 17, "*": 18, "/": 19, "divmod": 20, ">": 21, "ash": 22, "lsh": 23,
	"logand": 24, "logior": 25, "logxor": 26, "lognot": 27, "not": 32, "any": 33, "all": 34, "%": 61,
	"secp256r1_verify": 0x1c3a8f00,
}

func quote(value *clvm.Node) *clvm.Node { return clvm.Cons(clvm.Int(opcodes["q"]), value) }

func callWith(operator string, values ...*clvm.Node) *clvm.Node {
	call := []*clvm.Node{clvm.Int(opcodes[operator])}
	for _, value := range values {
		call = append(call, quote(value))
	}
	return clvm.List(call...)
}

// vectorReader reads the values in a line of the operator vectors.
type vectorReader struct {
	t      *testing.T
	tokens []string
}

var vectorToken = regexp.MustCompile(`"[^"]*"|[()]|[^\s()]+`)

func (r *vectorReader) next() (token string) {
	token, r.tokens = r.tokens[0], r.tokens[1:]
	return token
}

func (r *vectorReader) listUntil(end string) *clvm.Node {
	switch r.tokens[0] {
	case end:
		r.next()
		return clvm.Nil
	case ".":
		r.next()
		defer r.next()
		return r.value()
	}
	return clvm.Cons(r.value(), r.listUntil(end))
}

func (r *vectorReader) value() *clvm.Node {
	token := r.next()
	switch {
	case token == "(":
		return r.listUntil(")")
	case token[0] == '"':
		return clvm.Text(strings.Trim(token, `"`))
	case strings.HasPrefix(token, "0x"):
		atom, err := clvm.DecodeHex([]byte(token))
		require.NoError(r.t, err)
		return clvm.Atom(atom)
	}
	number, ok := new(big.Int).SetString(token, 10)
	require.True(r.t, ok, token)
	return clvm.Atom(clvm.EncodeInt(number))
}

func TestOperatorVectors(t *testing.T) {
	files, err := filepath.Glob(publicVectors + "clvm/*.txt")
	require.NoError(t, err)
	checked, unsupported := 0, map[string]int{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range strings.Lines(string(text)) {
			r := vectorReader{t, vectorToken.FindAllString(line, -1)}
			if len(r.tokens) == 0 || line[0] == ';' {
				continue
			}
			operator := r.next()
			if opcodes[operator] == 0 {
				unsupported[operator]++
				continue
			}
			checked++
			args, _ := r.listUntil("=>").Items()
			result, cost, err := clvm.Run(callWith(operator, args...), clvm.Nil, chia.MaxBlockCost)
			if r.tokens[0] == "FAIL" {
				require.Error(t, err, line)
				continue
			}
			require.NoError(t, err, line)
			require.Equal(t, r.value().Bytes(), result.Bytes(), line)
			overhead := 1 + 20*len(args) // the call, and a quote for each argument
			require.Equal(t, []string{"|", strconv.Itoa(int(cost) - overhead)}, r.tokens, line)
		}
	}
	require.Equal(t, 1243, checked)
	require.Equal(t, map[string]int{"point_add": 12, "pubkey_for_exp": 16}, unsupported)
}

// programGenerator generates mostly well-formed programs, whose atoms are at
// the edges of Chia's limits and of our fast paths.
type programGenerator struct{ *rand.Rand }

func pickRandom[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (p programGenerator) randomAtom() *clvm.Node {
	size := pickRandom(p.Rand, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 32, 33)
	if p.IntN(25) == 0 {
		size = pickRandom(p.Rand, 255, 256, 257, 1024, 1025, 2049)
	}
	atom, filler := make([]byte, size), pickRandom[byte](p.Rand, 0, 0xff)
	for i := range atom {
		atom[i] = pickRandom(p.Rand, filler, filler, 1, 2, 0x7f, 0x80, byte(p.Uint32()))
	}
	return clvm.Atom(atom)
}

func (p programGenerator) randomTree(depth int) *clvm.Node {
	if depth == 0 {
		return p.randomAtom()
	}
	return clvm.Cons(p.randomTree(depth-1), p.randomTree(depth-1))
}

func (p programGenerator) randomProgram(depth int) *clvm.Node {
	if depth == 0 {
		if p.IntN(8) == 0 {
			return pickRandom(p.Rand, p.randomAtom(), clvm.Uint(p.Uint64N(16)), clvm.Atom([]byte{0, 0, 9}))
		}
		return quote(p.randomAtom())
	}
	count := 1 + p.IntN(3)
	operator := pickRandom(p.Rand, strings.Fields([]string{
		1: "f r l not strlen lognot + - * sha256 logand",
		2: "a c = >s substr concat + - * * / divmod % > ash lsh logand logior logxor any all",
		3: "i substr sha256 concat + - * logand logior logxor any all",
	}[count])...)
	if p.IntN(10) == 0 {
		count = p.IntN(8)
	}
	operands := clvm.Nil
	if p.IntN(50) == 0 {
		operands = p.randomAtom()
	}
	for range count {
		operand := p.randomProgram(p.IntN(depth))
		if operator == "a" {
			operand = quote(operand)
		}
		operands = clvm.Cons(operand, operands)
	}
	opcode := clvm.Int(opcodes[operator])
	if p.IntN(30) == 0 {
		opcode = clvm.Cons(opcode, p.randomTree(p.IntN(2)))
	}
	return clvm.Cons(opcode, operands)
}

func TestRandomProgramsRunAsInChia(t *testing.T) {
	const programs = 30_000
	chiaRS, generator := startOracle(t), programGenerator{rand.New(rand.NewPCG(1, 2))}
	finished := 0
	for range programs {
		maxCost := pickRandom[uint64](generator.Rand, 2000, chia.MaxBundleCost, chia.MaxBundleCost, chia.MaxBundleCost)
		if chiaRS.requireSameRun(t, generator.randomProgram(1+generator.IntN(4)), generator.randomTree(3), maxCost) == nil {
			finished++
		}
	}
	require.InDelta(t, programs/2, finished, programs/4, "both outcomes should be common")
}

func TestProductLimitIsChias(t *testing.T) {
	chiaRS := startOracle(t)
	factor := clvm.Atom(slices.Repeat([]byte{0x7f}, 256))
	for last, fits := range map[int64]bool{16: true, -16: true, 17: false} {
		err := chiaRS.requireSameRun(t, callWith("*", factor, factor, factor, factor, clvm.Int(last)), clvm.Nil, chia.MaxBundleCost)
		require.Equal(t, fits, err == nil, last)
	}
}

func TestP256KeyAndSignatureFormsAreChias(t *testing.T) {
	chiaRS, curve := startOracle(t), elliptic.P256()
	for seed := range byte(16) {
		digest := sha256.Sum256([]byte{seed})
		key, err := ecdsa.ParseRawPrivateKey(curve, digest[:])
		require.NoError(t, err)
		point, err := key.PublicKey.Bytes()
		require.NoError(t, err)
		r, s, err := ecdsa.Sign(rand.NewChaCha8(digest), key, digest[:])
		require.NoError(t, err)
		for _, s := range []*big.Int{s, new(big.Int).Sub(curve.Params().N, s)} {
			signature := clvm.Atom(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
			accepted := 0
			for tag := range byte(8) {
				for _, body := range [][]byte{nil, point[1:33], point[1:]} {
					call := callWith("secp256r1_verify", clvm.Atom(append([]byte{tag}, body...)), clvm.Atom(digest[:]), signature)
					if chiaRS.requireSameRun(t, call, clvm.Nil, chia.MaxBundleCost) == nil {
						accepted++
					}
				}
			}
			require.GreaterOrEqual(t, accepted, 2, "compressed and uncompressed")
		}
	}
}

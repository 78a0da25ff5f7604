//go:build conformance

package conformance

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/chia/consensus/consensustest"
	"hotpotato/engine/clvm"
)

func TestBundlesPushedToARealNode(t *testing.T) {
	// The node refused the other bundles, if at all, for the state of its chain or pool.
	expectedErrors := map[string]error{
		"-error-announcement": consensus.ErrAnnouncement,
		"-error-raise":        consensus.ErrRuntime,
		"-error-seen":         consensus.ErrBadSignature,
		"-error-signature":    consensus.ErrBadSignature,
	}
	const prefix = publicVectors + "chia-rpc/node-push_tx"
	files, err := filepath.Glob(prefix + "*.json")
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(file string) bool { return file == prefix+"-error-malformed.json" }) // holds no bundle
	require.Len(t, files, 18)
	chiaRS := startOracle(t)
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, prefix), ".json")
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		var call struct {
			Request struct {
				Bundle json.RawMessage `json:"spend_bundle"`
			}
		}
		require.NoError(t, json.Unmarshal(text, &call))
		var bundle chia.SpendBundle
		require.NoError(t, json.Unmarshal(call.Request.Bundle, &bundle), name)
		written, err := json.Marshal(bundle)
		require.NoError(t, err)
		require.JSONEq(t, string(call.Request.Bundle), string(written), name)
		require.ErrorIs(t, chiaRS.requireSameValidation(t, bundle, chia.Simulator, nil), expectedErrors[name], name)
	}
}

func exampleChain(bundle chia.SpendBundle) *chainState {
	return &chainState{consensustest.Records(bundle), consensustest.Height, consensustest.Time}
}

func TestConsensusExamplesAreJudgedAsInChia(t *testing.T) {
	chiaRS := startOracle(t)
	for _, example := range consensustest.Examples() {
		t.Run(example.Name, func(t *testing.T) {
			require.ErrorIs(t, chiaRS.requireSameValidation(t, example.Bundle, chia.Simulator, exampleChain(example.Bundle)), example.Expected)
		})
	}
}

func TestRandomConditionsAreJudgedAsInChia(t *testing.T) {
	const bundles = 20_000
	chiaRS, random := startOracle(t), rand.New(rand.NewPCG(3, 4))
	coin := consensustest.Coin
	values := []*clvm.Node{
		clvm.Nil, clvm.Int(1), clvm.Int(-1), clvm.Int(10), clvm.Int(11), clvm.Int(63), clvm.Int(64),
		clvm.Uint(uint64(coin.Amount)), clvm.Int(consensustest.Height), clvm.Int(consensustest.Time),
		clvm.Uint(math.MaxUint32), clvm.Uint(math.MaxUint32 + 1), clvm.Uint(math.MaxInt64),
		clvm.Atom([]byte{0}), clvm.Atom([]byte{0, 1}), clvm.Atom([]byte{0xff, 0xff}), clvm.Atom(slices.Repeat([]byte{1}, 9)),
		coin.ID().Node(), coin.Parent.Node(), coin.PuzzleHash.Node(), clvm.List(coin.Parent.Node()),
		chia.AnnouncementID(coin.ID(), nil).Node(), chia.AnnouncementID(coin.PuzzleHash, nil).Node(),
	}
	ops := []chia.Opcode{0, 1, 2, 50, 51, 51, 52, 60, 61, 62, 63, 64, 65, 66, 67, 68, 70, 71, 72, 73, 74, 75, 76, 77, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90}
	accepted := 0
	for range bundles {
		conditions := make([]*clvm.Node, 1+random.IntN(2))
		for i := range conditions {
			args := pickRandom(random, append(slices.Repeat([]*clvm.Node{clvm.Nil}, 20), clvm.Int(1))...)
			for range pickRandom(random, 0, 1, 1, 1, 1, 1, 2, 3) {
				args = clvm.Cons(pickRandom(random, values...), args)
			}
			conditions[i] = clvm.Cons(clvm.Int(int64(pickRandom(random, ops...))), args)
		}
		bundle := consensustest.Bundle(conditions...)
		if chiaRS.requireSameValidation(t, bundle, chia.Simulator, pickRandom(random, nil, exampleChain(bundle))) == nil {
			accepted++
		}
	}
	require.Greater(t, accepted, 1000, "too few valid bundles were generated")
}

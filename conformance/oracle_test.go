//go:build conformance

package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/engine/chia"
	"hotpotato/engine/chia/consensus"
	"hotpotato/engine/clvm"
)

const publicVectors = "../../shared/vectors/"

// oracle is Chia's own chia_rs, in a process that lasts as long as the test. It is safe for
// concurrent use.
type oracle struct {
	mutex     sync.Mutex
	requests  *json.Encoder
	responses *json.Decoder
}

type oracleResponse struct {
	Refusal string
	Flags   uint32
	Cost    uint64
	Result  chia.Program
	ID      chia.Hash
	Fee     chia.Mojos
	Dedup   []bool
}

// startOracle uses the chia_rs of Chia's present release.
func startOracle(t *testing.T) *oracle {
	t.Helper()
	return startOracleWith(t, "python3")
}

// startOracleWith uses the chia_rs that is installed for interpreter.
func startOracleWith(t *testing.T, interpreter string) *oracle {
	t.Helper()
	python := exec.Command(interpreter, "oracle.py", publicVectors+"chia-rpc/node-get_constants.json")
	python.Stderr = os.Stderr
	in, err := python.StdinPipe()
	require.NoError(t, err)
	out, err := python.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, python.Start())
	t.Cleanup(func() {
		require.NoError(t, in.Close())
		require.NoError(t, python.Wait())
	})
	return &oracle{requests: json.NewEncoder(in), responses: json.NewDecoder(out)}
}

func (o *oracle) query(t *testing.T, request map[string]any) (response oracleResponse) {
	t.Helper()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	require.NoError(t, o.requests.Encode(request))
	require.NoError(t, o.responses.Decode(&response), "make conformance provides Python with chia_rs")
	return response
}

// requireSameRun requires that chia_rs and clvm.Run both fail, or give one result at one cost.
// It returns our error.
func (o *oracle) requireSameRun(t *testing.T, program, env *clvm.Node, maxCost uint64) error {
	t.Helper()
	theirs := o.query(t, map[string]any{
		"program": chia.Program(program.Bytes()), "env": chia.Program(env.Bytes()), "max_cost": maxCost,
	})
	result, cost, err := clvm.Run(program, env, maxCost)
	require.Equal(t, theirs.Refusal == "", err == nil, "%s\nchia_rs: %s\nours: %v", program, theirs.Refusal, err)
	if err == nil {
		require.Equal(t, theirs.Result, chia.Program(result.Bytes()), "result of %s", program)
		require.Equal(t, theirs.Cost, cost, "cost of %s", program)
	}
	return err
}

// chainState is what a bundle's locks are checked against.
type chainState struct {
	Records   map[chia.Hash]chia.CoinRecord // of the coins spent; ephemeral ones may be left out
	TxHeight  uint32
	Timestamp uint64
}

// requireSameValidation requires that chia_rs and package consensus both refuse bundle, or both accept it
// with one id, cost and fee. Locks are checked unless chain is nil. It returns our error.
func (o *oracle) requireSameValidation(t *testing.T, bundle chia.SpendBundle, network chia.Network, chain *chainState) error {
	t.Helper()
	request := map[string]any{"bundle": bundle, "agg_sig_data": network.AggSigData, "max_cost": chia.MaxBundleCost}
	if chain != nil {
		request["chain"] = map[string]any{"records": chain.recordsFor(bundle), "height": chain.TxHeight, "time": chain.Timestamp}
	}
	theirs := o.query(t, request)
	effects, err := consensus.Validate(bundle, network)
	if err == nil && chain != nil {
		err = effects.CheckLocks(chain.Records, chain.TxHeight, chain.Timestamp)
	}
	require.Equal(t, theirs.Refusal == "", err == nil, "chia_rs: %s\nours: %v", theirs.Refusal, err)
	if err == nil {
		require.Equal(t, theirs.ID, bundle.ID())
		require.Equal(t, theirs.Cost, effects.Cost)
		require.Equal(t, theirs.Fee, effects.Fee)
		for i, spend := range effects.Spends {
			require.Equal(t, theirs.Dedup[i], spend.Dedup, "whether spend %d may be shared", i)
		}
	}
	return err
}

// recordsFor adds a record for each coin whose parent is spent beside it, as a mempool does.
func (c *chainState) recordsFor(bundle chia.SpendBundle) []chia.CoinRecord {
	spent, records := map[chia.Hash]bool{}, map[chia.Hash]chia.CoinRecord{}
	for _, spend := range bundle.Spends {
		spent[spend.Coin.ID()] = true
	}
	for _, spend := range bundle.Spends {
		if spent[spend.Coin.Parent] {
			records[spend.Coin.ID()] = chia.CoinRecord{Coin: spend.Coin, Confirmed: c.TxHeight + 1, Timestamp: c.Timestamp}
		}
	}
	maps.Copy(records, c.Records)
	return slices.AppendSeq([]chia.CoinRecord{}, maps.Values(records))
}

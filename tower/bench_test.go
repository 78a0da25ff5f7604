package tower

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/node"
	"hotpotato/chain/rpc"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// A loadResult is measured with the node behind its HTTP RPC, and includes the node's own time.
type loadResult struct {
	startTime, blockTime time.Duration
	callCount            int64
	diskBytes, heapBytes float64 // a channel
}

func readHeapBytes() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// measureLoad checks a block that has otherSpendCount unrelated spends, on a tower with channelCount
// records. They are copies of one record, each with a key and an unspent coin of its own.
func measureLoad(t testing.TB, channelCount, otherSpendCount int) (result loadResult) {
	const coinsPerBundle, sealedStateSize = 1000, 220
	practice, err := sim.Start(sim.Options{})
	require.NoError(t, err)
	defer practice.Close()
	practice.SetAutoFarming(false)
	network, _ := practice.Network(t.Context())
	push := func(bundle chia.SpendBundle) {
		pushed, _ := practice.Push(t.Context(), bundle)
		require.Equal(t, chain.Accepted, pushed.Status, pushed.Cause)
		require.NoError(t, practice.Farm(1))
	}
	require.NoError(t, practice.Faucet(t.Context(), rpc.FaucetRequest{Address: network.Address(chaintest.OpenPuzzleHash), Amount: xch}))
	require.NoError(t, practice.Farm(1))
	granted, _ := practice.CoinsByPuzzleHash(t.Context(), []chia.Hash{chaintest.OpenPuzzleHash})
	var coins []chia.Coin
	for parent := granted[0].Coin; len(coins) < channelCount+otherSpendCount; {
		var conditions []*clvm.Node
		for amount := range chia.Mojos(coinsPerBundle) {
			coins = append(coins, chaintest.Child(parent, chaintest.OpenPuzzleHash, 1+amount))
			conditions = append(conditions, chaintest.CreateCoinCondition(coins[len(coins)-1]))
		}
		var bundle chia.SpendBundle
		bundle, parent = chaintest.SpendToChild(parent, coinsPerBundle*coinsPerBundle, conditions...)
		push(bundle)
	}

	options := Options{Directory: t.TempDir()}
	records, err := openStore(options.Directory, network.Genesis)
	require.NoError(t, err)
	c := (&fixture{chain: &faultySource{Chain: sim.New(chia.Hash{})}}).newChannel(0, 2*xch)
	params, err := newParameters(c.Channel, c.towerKeys[0])
	require.NoError(t, err)
	record := storedRecord{parameters: params, proof: c.buildUpdate(1000).Proof, sealedState: make([]byte, sealedStateSize)}
	require.NoError(t, records.write(func(tx *sql.Tx) (err error) {
		for index := 0; index < channelCount && err == nil; index++ {
			record.parameters.TowerSecret = newSeed()
			record.id, record.coinID = authenticator(record.parameters.TowerSecret).deriveRecordID(), coins[index].ID()
			err = insertRecord(tx, record, nil)
		}
		return err
	}))
	require.NoError(t, records.close())
	file, err := os.Stat(filepath.Join(options.Directory, databaseFileName))
	require.NoError(t, err)
	result.diskBytes = float64(file.Size()) / float64(channelCount)

	var callCount atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		callCount.Add(1)
		practice.ServeHTTP(w, r)
	}))
	defer endpoint.Close()
	options.Source = node.New(endpoint.URL, endpoint.Client())
	heapBefore, start := readHeapBytes(), time.Now()
	server, err := Open(t.Context(), options)
	require.NoError(t, err)
	defer server.Close()
	require.NoError(t, server.Check(t.Context()))
	result.startTime, result.heapBytes = time.Since(start), (readHeapBytes()-heapBefore)/float64(channelCount)

	var block chia.SpendBundle
	for _, coin := range append(coins[channelCount:][:otherSpendCount], coins[0]) {
		spend, _ := chaintest.SpendToChild(coin, 0)
		block.Spends = append(block.Spends, spend.Spends...)
	}
	push(block)
	callCount.Store(0)
	start = time.Now()
	require.NoError(t, server.Check(t.Context()))
	result.blockTime, result.callCount = time.Since(start), callCount.Load()
	require.Equal(t, []chia.Hash{coins[0].ID()}, server.index.listTrackedIDs())
	require.NoError(t, practice.Farm(engine.FinalityDepth))
	require.NoError(t, server.Check(t.Context()))
	require.Equal(t, channelCount-1, server.Stats().ChannelCount)
	return result
}

func BenchmarkTower(b *testing.B) {
	const otherSpendCount = 999
	small, large := measureLoad(b, 100, otherSpendCount), measureLoad(b, 100_000, otherSpendCount)
	b.ReportMetric(float64(large.blockTime), "ns/block")
	b.ReportMetric(float64(large.startTime), "ns/start")
	b.ReportMetric(float64(large.callCount), "calls/block")
	b.ReportMetric(float64(large.callCount)/float64(small.callCount), "call-growth")
	b.ReportMetric(large.diskBytes/1000, "disk-kB")
	b.ReportMetric(large.heapBytes/1000, "heap-kB")
}

func TestARecordTakesUnderOneKilobyte(t *testing.T) {
	t.Parallel()
	require.Less(t, measureLoad(t, 990, 10).diskBytes, 1000.0)
}

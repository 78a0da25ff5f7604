package tower

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/chaintest"
	"hotpotato/chain/sim"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
	"hotpotato/engine/puzzles"
	"hotpotato/engine/statekey"
)

const xch chia.Mojos = 1e12

const (
	unrollTimeout = 30
	// txInterval is the number of blocks from one transaction block to the next under mainnet rules.
	txInterval = 3
)

// faultySource is a chain whose answers a test can spoil.
type faultySource struct {
	*sim.Chain
	isUnsynced, omitsCoins, failsMempool bool
}

func (s *faultySource) Peak(ctx context.Context) (chain.Peak, error) {
	peak, err := s.Chain.Peak(ctx)
	peak.Synced = !s.isUnsynced
	return peak, err
}

func (s *faultySource) CoinsByID(ctx context.Context, ids []chia.Hash) ([]chia.CoinRecord, error) {
	if s.omitsCoins {
		return nil, nil
	}
	return s.Chain.CoinsByID(ctx, ids)
}

func (s *faultySource) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	if s.failsMempool {
		return nil, context.DeadlineExceeded
	}
	return s.Chain.MempoolItems(ctx, coinID)
}

// A fixture is a tower on a chain with mainnet rules, served over HTTP. The tower checks the chain only
// when the test farms.
type fixture struct {
	t       testing.TB
	chain   *faultySource
	options Options
	server  *Server
	http    *httptest.Server
	client  *Client
}

func newFixture(t testing.TB, balance chia.Mojos) *fixture {
	f := &fixture{t: t, chain: &faultySource{Chain: sim.NewWithRules(chia.Hash{1}, sim.MainnetRules)}}
	f.options = Options{Directory: t.TempDir(), Source: f.chain, Log: slog.New(slog.DiscardHandler)}
	f.start()
	t.Cleanup(func() { f.stop() })
	if balance > 0 {
		f.chain.Faucet(f.server.breaker.puzzle.Hash(), balance)
	}
	f.farmTxBlocks(1)
	return f
}

func (f *fixture) start() {
	var err error
	f.server, err = Open(f.t.Context(), f.options)
	require.NoError(f.t, err)
	f.http = httptest.NewServer(f.server)
	f.client = NewClient(f.http.URL, f.http.Client().Transport)
	f.check()
}

func (f *fixture) stop() {
	f.http.Close()
	require.NoError(f.t, f.server.Close())
}

func (f *fixture) check() {
	f.t.Helper()
	require.NoError(f.t, f.server.Check(f.t.Context()))
}

func (f *fixture) farmTxBlocks(count int) {
	f.t.Helper()
	for range count {
		f.chain.Farm(txInterval)
		f.check()
	}
}

func (f *fixture) readCoin(coin chia.Coin) chia.CoinRecord {
	records, _ := f.chain.Chain.CoinsByID(f.t.Context(), []chia.Hash{coin.ID()})
	require.Len(f.t, records, 1)
	return records[0]
}

// A testChannel has both players' secrets. Its Side is the tower's client, and the other side cheats.
type testChannel struct {
	Channel
	spendKeys, towerKeys [2]chia.SecretKey
	signers              [2]statekey.Signer
	// feeCoins pay for the players' own spends.
	feeCoins []chia.Coin
}

func newSeed() (seed [32]byte) {
	rand.Read(seed[:])
	return seed
}

// newChannel returns a channel whose coin the next transaction block creates.
func (f *fixture) newChannel(side int, amount chia.Mojos) *testChannel {
	c := &testChannel{Side: side, Puzzle: puzzles.Channel{Set: puzzles.V2, ID: newSeed(), Amount: amount, Timeout: unrollTimeout}}
	for player := range 2 {
		c.spendKeys[player], c.towerKeys[player], c.signers[player] = chia.NewSecretKey(newSeed()), chia.NewSecretKey(newSeed()), statekey.NewSigner(newSeed())
		c.Puzzle.Players[player] = puzzles.Player{SpendKey: c.spendKeys[player].Public(), StateKey: c.signers[player].Public(), TowerKey: c.towerKeys[player].Public()}
	}
	c.Coin = f.chain.Faucet(c.Puzzle.Output().PuzzleHash, amount)
	for range 3 {
		c.feeCoins = append(c.feeCoins, f.chain.Faucet(chaintest.OpenPuzzleHash, xch))
	}
	return c
}

// openChannel funds a channel, and registers it with the opponent's signature on this sequence number.
func (f *fixture) openChannel(side int, sequence uint64) *testChannel {
	c := f.newChannel(side, 2*xch)
	f.farmTxBlocks(1)
	f.register(c, sequence)
	return c
}

func (f *fixture) register(c *testChannel, sequence uint64) {
	ack, err := f.store(c, c.buildUpdate(sequence))
	require.NoError(f.t, err)
	require.Equal(f.t, Ack{CoinID: c.Coin.ID(), Sequence: sequence, Synced: true, Funded: true}, ack)
}

func (f *fixture) openRecord(c *testChannel) *Record { return f.client.OpenRecord(c.towerKeys[c.Side]) }

func (f *fixture) store(c *testChannel, update Update) (Ack, error) {
	return f.openRecord(c).Store(f.t.Context(), c.Channel, update)
}

func (c *testChannel) signState(signer int, sequence uint64) puzzles.SignedState {
	share := chia.Mojos(1 + sequence%100)
	state := puzzles.State{Sequence: sequence, Outputs: []puzzles.Output{
		{PuzzleHash: chia.Hash{1}, Amount: share}, {PuzzleHash: chia.Hash{2}, Amount: c.Puzzle.Amount - share},
	}}
	return puzzles.SignedState{State: state, Signature: c.signers[signer].Sign(state.Digest(c.Puzzle.ID))}
}

func (c *testChannel) buildUpdate(sequence uint64) Update {
	return Update{Proof: c.signState(1-c.Side, sequence).Proof(), SealedState: fmt.Append(nil, "state ", sequence)}
}

// submit joins bundle to a spend of one of c's fee coins, with extraConditions.
func (f *fixture) submit(c *testChannel, fee chia.Mojos, bundle chia.SpendBundle, extraConditions ...*clvm.Node) chain.PushResult {
	feeSpend, _ := chaintest.SpendToChild(c.feeCoins[0], fee, extraConditions...)
	c.feeCoins = c.feeCoins[1:]
	joined, err := chia.Join(bundle, feeSpend)
	require.NoError(f.t, err)
	return f.chain.Submit(joined)
}

// A published state is an unroll and its two coins.
type published struct {
	puzzles.Unroll
	coin, latchCoin chia.Coin
}

// publish pushes publisher's unroll of the state with this sequence number.
func (f *fixture) publish(c *testChannel, publisher int, sequence uint64) published {
	state := c.signState(1-publisher, sequence)
	result := f.submit(c, xch/1000, c.Puzzle.Unroll(c.Coin, publisher, state).Sign(f.chain.Net(), c.spendKeys[publisher]))
	require.Equal(f.t, chain.Accepted, result.Status, result.Cause)
	u := puzzles.Unroll{Channel: c.Puzzle, Publisher: publisher, State: state.State}
	return published{Unroll: u, coin: u.Output().ChildOf(c.Coin), latchCoin: u.Latch().Output().ChildOf(c.Coin)}
}

// submitFinish pushes the finish of p with the release of its latch.
func (f *fixture) submitFinish(c *testChannel, p published, fee chia.Mojos) chain.PushResult {
	return f.submit(c, fee, chia.SpendBundle{Spends: []chia.CoinSpend{p.Finish(p.coin).CoinSpend(), p.Latch().Release(p.coin).CoinSpend()}})
}

// isBroken reports whether the latch of p is spent, and its unroll coin is not.
func (f *fixture) isBroken(p published) bool {
	return f.readCoin(p.latchCoin).Spent != 0 && f.readCoin(p.coin).Spent == 0
}

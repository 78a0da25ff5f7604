// Package enginetest seats two engines at a simulated chain, with no goroutine or clock. The test
// decides when each message arrives, when each block is made, and who is running to observe it.
package enginetest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/stretchr/testify/require"

	"hotpotato/chain"
	"hotpotato/chain/sim"
	"hotpotato/engine"
	"hotpotato/engine/chia"
	"hotpotato/engine/fees"
	"hotpotato/engine/protocol"
	"hotpotato/engine/referee"
	"hotpotato/games/catalog"
)

// T is what a Table needs of a test.
type T interface {
	require.TestingT
	Logf(format string, args ...any)
}

// Options set a Table up. By default the buy-ins are 1,000 mojos, or 1 XCH under mainnet rules, and
// the timeouts and the reserves are the network's defaults.
type Options struct {
	Seed uint64
	// KeySeeds are those of each side's channel keys. By default they derive from Seed.
	KeySeeds [2][32]byte
	Terms    engine.Terms
	// Catalogs are each side's games. Steps is always among them.
	Catalogs [2]referee.Catalog
	// Configure may alter each side's configuration.
	Configure func(*engine.Config)
	// Wallets say how each side's wallet pays.
	Wallets [2]WalletMode
	// Rules are the chain's.
	Rules sim.Rules
	// Version is by default that of engine.Protocol.
	Version *protocol.Version
	// Towers say how each side's watchtower behaves. It knows only what UpdateTower has sent it.
	Towers [2]TowerMode
}

// A Table is two players and their chain.
type Table struct {
	Chain   *sim.Chain
	Version *protocol.Version
	// A is the initiator and B the receiver.
	A, B *Player
	t    T
	// outsideCoins are those that JoinOutsideCoin has yet to use.
	outsideCoins []chia.Coin
	// lastGrantHeight is no less than the height of the last coin from the faucet.
	lastGrantHeight uint32
}

// New sends both hellos, and delivers nothing.
func New(t T, options Options) *Table {
	table := &Table{t: t, Chain: sim.NewWithRules(sha256.Sum256([]byte("genesis")), options.Rules)}
	if table.Version = options.Version; table.Version == nil {
		var err error
		table.Version, err = protocol.Find(engine.Protocol)
		require.NoError(t, err)
	}
	network := table.Chain.Net()
	schedule := fees.NewSchedule(network, 0).WithPuzzles(table.Version.Puzzles)
	if options.Terms == (engine.Terms{}) {
		options.Terms = engine.Terms{
			Stakes: [2]chia.Mojos{1000, 1000}, ChannelTimeout: engine.DefaultChannelTimeout, UnrollTimeout: engine.DefaultTimeout(network),
		}
		if options.Rules == sim.MainnetRules {
			options.Terms.Stakes = [2]chia.Mojos{1e12, 1e12}
		}
	}
	seat := func(name string, side engine.Side) *Player {
		seed := sha256.Sum256(fmt.Append(nil, name, options.Seed))
		p := &Player{
			Name: name, Wallet: options.Wallets[side], table: table, entropy: rand.NewChaCha8(seed),
			Source:  &FaultySource{Source: table.Chain},
			catalog: referee.Catalog{"steps": Steps{}, "steps-second": Steps{Proposer: referee.B}},
			Config:  engine.Config{Network: network, Side: side, Terms: options.Terms, WalletSends: options.Wallets[side] != Unpushed},
		}
		p.Seed = cmp.Or(options.KeySeeds[side], sha256.Sum256(append(seed[:], "keys"...)))
		maps.Copy(p.catalog, options.Catalogs[side])
		p.observer = chain.NewObserver(p.Source, network)
		p.Config.FeeReserve = max(engine.DefaultReserve, schedule.DefaultReserve(options.Terms.Stakes[side], computeMaxHandCost(table.Version)))
		p.openWallet(sha256.Sum256(seed[:]))
		if p.Tower.Mode = options.Towers[side]; p.Tower.Mode != NoTower {
			p.Tower.feeCoin = table.requestFaucet(outsidePuzzleHash, outsideCoinAmount)
		}
		if options.Configure != nil {
			options.Configure(&p.Config)
		}
		return p
	}
	table.A, table.B = seat("a", engine.Initiator), seat("b", engine.Receiver)
	table.A.peer, table.B.peer = table.B, table.A
	table.mintOutsideCoins()
	table.farmTransactionBlock()
	for _, p := range table.Players() {
		p.start()
	}
	return table
}

// computeMaxHandCost returns the cost of defending the costliest standard game of version.
func computeMaxHandCost(version *protocol.Version) (maxCost uint64) {
	costs := fees.Schedule{}.WithPuzzles(version.Puzzles).Costs()
	rules := version.SelectGames(catalog.Standard().Rules())
	for _, game := range catalog.Standard() {
		terms := game.DefaultTerms(0)
		cost, _ := costs.Hand(rules[terms.Game], terms) // default terms are valid
		maxCost = max(maxCost, cost)
	}
	return maxCost
}

// requestFaucet has the faucet pay in the next transaction block.
func (t *Table) requestFaucet(puzzleHash chia.Hash, amount chia.Mojos) chia.Coin {
	const maxTxBlockGap = 6
	t.lastGrantHeight = t.Chain.Tip().Height + maxTxBlockGap
	return t.Chain.Faucet(puzzleHash, amount)
}

// Players are A and B.
func (t *Table) Players() []*Player { return []*Player{t.A, t.B} }

// Deliver hands over messages until none is left for a running player.
func (t *Table) Deliver() {
	for busy := true; busy; {
		busy = t.A.ReceiveNext()
		busy = t.B.ReceiveNext() || busy
	}
}

// Farm makes transaction blocks one by one, and shows each to each running player.
func (t *Table) Farm(blocks int) {
	for range blocks {
		t.farmTransactionBlock()
		t.ObserveChain()
	}
}

// farmTransactionBlock adds blocks up to the next that can carry transactions.
func (t *Table) farmTransactionBlock() {
	t.A.runTower()
	t.B.runTower()
	for previous := t.Chain.Tip().Height; t.Chain.Tip().TxHeight <= previous; {
		t.Chain.Farm(1)
	}
}

// ObserveChain shows the chain to each running player.
func (t *Table) ObserveChain() {
	t.A.ObserveChain()
	t.B.ObserveChain()
}

// RunUntil delivers and farms until the condition holds.
func (t *Table) RunUntil(condition func() bool) {
	const maxBlockCount = 2000
	for range maxBlockCount {
		if t.Deliver(); condition() {
			return
		}
		t.Farm(1)
	}
	require.Failf(t.t, "stuck", "after %d blocks:\na: %+v\nb: %+v", maxBlockCount, t.A.Status(), t.B.Status())
}

// Open runs the opening to its end.
func (t *Table) Open() {
	t.RunUntil(func() bool { return t.A.Status().Phase == engine.Active && t.B.Status().Phase == engine.Active })
}

// Finish waits until the funds of each running player have returned, and audits them.
func (t *Table) Finish() {
	t.RunUntil(func() bool {
		return (t.A.Stopped || t.A.Status().FundsReturned) && (t.B.Stopped || t.B.Status().FundsReturned)
	})
	for _, p := range t.Players() {
		if !p.Stopped {
			p.Audit()
		}
	}
	if !t.A.Stopped && !t.B.Stopped && t.A.Status().Loss+t.B.Status().Loss == 0 {
		stakes, a, b := t.A.Config.Terms.Stakes, t.A.Status(), t.B.Status()
		require.Equal(t.t, stakes[0]+stakes[1], a.Payout+a.Unclaimed+b.Payout+b.Unclaimed, "the payouts add up to the buy-ins")
	}
}

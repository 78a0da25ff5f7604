package sim

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

// DefaultBlockTime is the block interval of an idle chain.
const DefaultBlockTime = 10 * time.Second

// The faucet's limits.
const (
	MaxGrant          = chia.Mojos(1000e12) // 1,000 XCH a call
	maxGrantsPerBlock = 1000
)

var errStopped = errors.New("the simulator has stopped")

// Options configure a Node. The zero value is a chain in memory that confirms at once.
type Options struct {
	// Dir keeps the chain across restarts. The mempool is not kept.
	Dir string
	// Rules must equal those of the chain in Dir, if there is one.
	Rules Rules
	// Genesis is that of a new chain: random if zero. Give one only to repeat a run.
	Genesis chia.Hash
	// Shape is the variant of the RPC that ServeHTTP answers in.
	Shape Shape
	// BlockTime is the maximum block interval: DefaultBlockTime if zero.
	BlockTime time.Duration
	// MinBlockInterval is the minimum block interval, which applies while a transaction
	// waits and, under MainnetRules, until it is 6 blocks deep. It stops one
	// player's traffic from running down another's timeouts.
	MinBlockInterval time.Duration
	// Limits are for a chain that untrusted clients can call.
	Limits Limits
	// Log receives errors from storing blocks: slog's default if nil.
	Log *slog.Logger
}

// Node is a running chain with a genesis of its own. It is a [chain.Source]
// for use in the same process, and an [http.Handler] for a full node's RPC.
type Node struct {
	chain.Source // the core, which is changed only through commitUpdate
	core         *Chain
	store        *store // nil in memory
	options      Options

	paused     bool          // guarded by core.mu
	farmerWake chan struct{} // makes the farmer recompute when the next block is due
	ctx        context.Context
	stop       context.CancelFunc
	stopped    chan struct{}
}

// Start opens or makes a chain, and farms it until Close.
func Start(options Options) (*Node, error) {
	if options.BlockTime < 0 {
		return nil, fmt.Errorf("the block time must be positive, not %s", options.BlockTime)
	}
	options.BlockTime = cmp.Or(options.BlockTime, DefaultBlockTime)
	options.Limits = cmp.Or(options.Limits, unlimited)
	options.Log = cmp.Or(options.Log, slog.Default())
	n := &Node{options: options, farmerWake: make(chan struct{}, 1), stopped: make(chan struct{})}

	genesis := options.Genesis
	if genesis == (chia.Hash{}) {
		rand.Read(genesis[:])
	}
	l := newLedger(genesis, uint64(time.Now().Unix()), options.Rules)
	if options.Dir != "" {
		var err error
		if n.store, l, err = openStore(options.Dir, l); err != nil {
			return nil, fmt.Errorf("opening the practice chain in %s: %w", options.Dir, err)
		}
	}
	n.core = newChain(l)
	n.Source, n.core.blockTime = n.core, options.BlockTime
	n.core.OnPush(func(chia.SpendBundle, chain.PushResult) { n.wakeFarmer() })
	n.ctx, n.stop = context.WithCancel(context.Background())
	go n.runFarmer()
	return n, nil
}

// Close stops the farmer and ends every wait for a block. Call it before
// shutting down an HTTP server, which would wait for those.
func (n *Node) Close() error {
	n.stop()
	<-n.stopped
	if n.store == nil {
		return nil
	}
	return n.store.db.Close()
}

// AwaitBlock implements [chain.BlockNotifier].
func (n *Node) AwaitBlock(ctx context.Context, last chia.Hash) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(n.ctx, func() { cancel(errStopped) })()
	if n.core.AwaitBlock(ctx, last) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Faucet puts practice money in the next transaction block.
func (n *Node) Faucet(_ context.Context, grant rpc.FaucetRequest) error {
	c := n.core
	puzzleHash, err := c.network.ParseAddress(grant.Address)
	if err == nil {
		err = n.checkCapacity()
	}
	if err != nil {
		return err
	}
	if grant.Amount == 0 || grant.Amount > MaxGrant {
		return fmt.Errorf("the faucet gives from 1 mojo to %s XCH a call, not %d mojos", MaxGrant.FormatIn(chia.XCH), uint64(grant.Amount))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	queued := slices.ContainsFunc(c.grants, func(out output) bool { return out.Coin.PuzzleHash == puzzleHash })
	switch {
	case grant.Once && (queued || len(c.ledger.byPuzzle[puzzleHash]) > 0):
	case len(c.grants) >= maxGrantsPerBlock:
		return fmt.Errorf("the faucet's limit of %d grants is reached until the next block", maxGrantsPerBlock)
	default:
		c.addGrant(puzzleHash, grant.Amount)
		n.wakeFarmer()
	}
	return nil
}

// Farm is [Chain.Farm] with persistence.
func (n *Node) Farm(blocks uint32) error { return n.farm(blocks, true) }

// farm adds blocks. Unless allTx, one in three is a transaction block, as on Chia's networks.
func (n *Node) farm(blocks uint32, allTx bool) (err error) {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	for target := c.ledger.height + blocks; err == nil && c.ledger.height < target; {
		switch next := c.ledger.height + 1; {
		case allTx || c.ledger.rules == MainnetRules:
			err = n.commitUpdate(c.planFarm(target))
		case next%mainnetTxInterval == 0:
			err = n.commitUpdate(c.planFarm(next))
		default:
			err = n.commitUpdate(c.planNonTxBlock())
		}
	}
	return err
}

// Reorg is [Chain.Reorg] with persistence.
func (n *Node) Reorg(depth, extra uint32) error {
	c := n.core
	c.mu.Lock()
	defer c.mu.Unlock()
	return n.commitUpdate(c.planFork(depth, c.ledger.height+extra))
}

// SetCongestion is [Chain.SetCongestion].
func (n *Node) SetCongestion(rate float64) {
	n.core.SetCongestion(rate)
	n.wakeFarmer()
}

// commitUpdate stores update, and only then applies it. The caller holds
// core.mu.
func (n *Node) commitUpdate(update ledgerUpdate) error {
	if n.store != nil {
		if err := n.store.save(update); err != nil {
			return fmt.Errorf("storing block %d: %w", update.height, err)
		}
	}
	n.core.applyUpdate(update)
	n.wakeFarmer()
	return nil
}

package node

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

var _ chain.BlockNotifier = (*Client)(nil)

// errStaleReply makes chain.WaitForBlock poll with back-off, where another long poll would return at once.
var errStaleReply = errors.New("the node repeats cached replies")

// hashHistory remembers the most recent hashes added to it. It is safe for concurrent use.
type hashHistory struct {
	mutex     sync.Mutex
	hashes    [16]chia.Hash
	nextIndex int
}

// add records hash, and reports whether it was absent.
func (h *hashHistory) add(hash chia.Hash) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if slices.Contains(h.hashes[:], hash) {
		return false
	}
	h.hashes[h.nextIndex], h.nextIndex = hash, (h.nextIndex+1)%len(h.hashes)
	return true
}

// AwaitBlock long-polls our simulator. Any other node is asked only once. It fails if the node ends
// a long poll early with the same peak, or if last was reported as replaced before.
func (c *Client) AwaitBlock(ctx context.Context, last chia.Hash) error {
	for !c.longPollUnsupported.Load() {
		start := time.Now()
		reply, err := rpc.Call(ctx, c.rpc, rpc.WaitForBlock, rpc.WaitRequest{Last: last})
		switch {
		case errors.Is(err, rpc.ErrMethodNotFound), err == nil && reply.Peak == chia.Hash{}:
			c.longPollUnsupported.Store(true)
		case err != nil:
			return err
		case reply.Peak != last && c.superseded.add(last):
			return nil
		case reply.Peak != last, time.Since(start) < rpc.LongPollTimeout/2:
			return errStaleReply
		}
	}
	return errors.ErrUnsupported
}

// Faucet asks our simulator for practice money, which comes with the next transaction block.
func (c *Client) Faucet(ctx context.Context, grant rpc.FaucetRequest) error {
	_, err := rpc.Call(ctx, c.rpc, rpc.Faucet, grant)
	return err
}

// Farm has a simulator make transaction blocks, with the rewards going to address.
func (c *Client) Farm(ctx context.Context, address string, blocks uint32) error {
	_, err := rpc.Call(ctx, c.rpc, rpc.FarmBlock, rpc.FarmRequest{Address: address, Blocks: &blocks, AllTx: new(true)})
	return err
}

// Reorg has a simulator replace its newest depth blocks with depth+extra empty ones.
func (c *Client) Reorg(ctx context.Context, depth, extra uint32) error {
	_, err := rpc.Call(ctx, c.rpc, rpc.ReorgBlocks, rpc.ReorgRequest{Depth: depth, Extra: extra})
	return err
}

// SetAutoFarming enables or disables a simulator's automatic farming.
func (c *Client) SetAutoFarming(ctx context.Context, enabled bool) error {
	_, err := rpc.Call(ctx, c.rpc, rpc.SetAutoFarming, rpc.AutoFarmRequest{Enabled: &enabled})
	return err
}

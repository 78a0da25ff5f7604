// Package node is a chain source that talks to a Chia full node's RPC, or to
// a simulator that answers the same way.
package node

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

const (
	// A fee is estimated for a bundle larger than ours, to confirm within about one transaction block.
	estimateCost    = 100_000_000
	estimateSeconds = 60
	// maxFeeRate is far above any real rate, and keeps rate × cost within 64 bits.
	maxFeeRate = 1_000_000_000
	// maxMempoolItems bounds the items returned for one coin. A mempool holds several only if they
	// share an identical unsigned spend of it.
	maxMempoolItems = 16
)

// labelPattern restricts a node's network name, address prefix and refusal
// cause, which are saved and displayed.
var labelPattern = regexp.MustCompile(`^[[:graph:]]{1,64}$`)

// Client is a [chain.Source] at a URL.
type Client struct {
	rpc                 *rpc.Client
	longPollUnsupported atomic.Bool // the node has no wait_for_block
	superseded          hashHistory // peaks that wait_for_block has reported as replaced
}

var _ chain.Source = (*Client)(nil)

// New returns a client that posts each call to baseURL, with the method appended to its path.
func New(baseURL string, client *http.Client) *Client {
	return &Client{rpc: rpc.NewClient("node", baseURL, client)}
}

// Network is not cached, since a simulator that restarts may be a new chain.
func (c *Client) Network(ctx context.Context) (chia.Network, error) {
	info, err := rpc.Call(ctx, c.rpc, rpc.GetNetworkInfo, rpc.Empty{})
	if err != nil {
		return chia.Network{}, err
	}
	if !labelPattern.MatchString(info.Name) || !labelPattern.MatchString(info.Prefix) {
		return chia.Network{}, fmt.Errorf("node %s: %.40q with the prefix %.40q is no network", rpc.GetNetworkInfo, info.Name, info.Prefix)
	}
	signing, err := rpc.Call(ctx, c.rpc, rpc.GetAggSigData, rpc.Empty{})
	if err != nil {
		return chia.Network{}, err
	}
	return identifyNetwork(chia.Network{Name: info.Name, Prefix: info.Prefix, Genesis: info.Genesis.Hash, AggSigData: signing.Data.Hash})
}

// identifyNetwork completes what a node has reported. If the genesis challenge is missing, it is inferred
// from the signing data, and a public network's name, prefix and signing data must then all agree.
func identifyNetwork(reported chia.Network) (chia.Network, error) {
	if reported.AggSigData == (chia.Hash{}) {
		return chia.Network{}, fmt.Errorf("node %s: additional_data is missing or zero", rpc.GetAggSigData)
	}
	if reported.Genesis != (chia.Hash{}) {
		return reported, nil
	}
	network := reported.InferGenesis()
	for _, public := range []chia.Network{chia.Mainnet, chia.Testnet11} {
		if network != public && (network.Name == public.Name || network.AggSigData == public.AggSigData) {
			return chia.Network{}, fmt.Errorf("%w: name %s, prefix %s and signing data %s match %s only in part",
				chain.ErrWrongNetwork, network.Name, network.Prefix, network.AggSigData, public.Name)
		}
	}
	return network, nil
}

// Peak is the zero peak, which is not synced, while the node has no block.
func (c *Client) Peak(ctx context.Context) (chain.Peak, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetBlockchainState, rpc.Empty{})
	block, sync := reply.State.Peak, reply.State.Sync
	if err != nil || block == nil {
		return chain.Peak{}, err
	}
	peak := chain.Peak{Hash: block.Hash, Height: block.Height, TxHeight: block.PrevTxHeight, Synced: sync.Synced && !sync.Syncing}
	peak.BlockTime = time.Duration(reply.State.BlockSeconds) * time.Second
	if block.Timestamp != nil {
		peak.TxHeight = block.Height
	}
	return peak, nil
}

// BlockHash implements [chain.Source].
func (c *Client) BlockHash(ctx context.Context, height uint32) (chia.Hash, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetBlockByHeight, rpc.BlockQuery{Height: height})
	return reply.Block.Hash, err
}

// Spend implements [chain.Source].
func (c *Client) Spend(ctx context.Context, id chia.Hash, height uint32) (chia.CoinSpend, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetPuzzleAndSolution, rpc.SpendQuery{CoinID: &id, Height: height})
	if err == nil && reply.Spend.Coin.ID() != id {
		err = fmt.Errorf("node %s: the reply is not a spend of coin %s", rpc.GetPuzzleAndSolution, id)
	}
	return reply.Spend, err
}

// MempoolItems implements [chain.Source]. It returns at most maxMempoolItems.
func (c *Client) MempoolItems(ctx context.Context, coinID chia.Hash) ([]chia.MempoolItem, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetMempoolItems, rpc.MempoolQuery{CoinID: &coinID})
	if err != nil {
		return nil, err
	}
	if reply.Items == nil {
		return nil, fmt.Errorf("node %s: the reply has no mempool_items", rpc.GetMempoolItems)
	}
	var items []chia.MempoolItem
	for _, item := range reply.Items[:min(len(reply.Items), maxMempoolItems)] {
		if !slices.ContainsFunc(item.Bundle.Spends, func(spend chia.CoinSpend) bool { return spend.Coin.ID() == coinID }) {
			return nil, fmt.Errorf("node %s: bundle %s does not spend coin %s", rpc.GetMempoolItems, item.Bundle.ID(), coinID)
		}
		items = append(items, chia.MempoolItem{Bundle: item.Bundle, Fee: item.Fee, Cost: item.Cost})
	}
	return items, nil
}

// Push implements [chain.Source].
func (c *Client) Push(ctx context.Context, bundle chia.SpendBundle) (chain.PushResult, error) {
	reply, err := rpc.Call(ctx, c.rpc, rpc.PushTx, rpc.PushRequest{Bundle: &bundle})
	if cause, refused := parseRefusal(err); refused {
		return chain.NewRefusal(cause), nil
	}
	if err != nil {
		return chain.PushResult{}, err
	}
	status := chain.PushStatus(reply.Status)
	if status != chain.Accepted && status != chain.Pending {
		return chain.PushResult{}, fmt.Errorf("node %s: unknown status %.40q", rpc.PushTx, status)
	}
	return chain.PushResult{Status: status}, nil
}

// refusalMessage is how a full node words a refused push. Coinset may forward only this text.
var refusalMessage = regexp.MustCompile(`Failed to include transaction \w+, error ([A-Z0-9_]{1,64})\b`)

// parseRefusal reports whether the error of a push is the mempool's refusal, and returns its cause.
func parseRefusal(err error) (cause chain.RefusalCause, refused bool) {
	failure, ok := errors.AsType[*rpc.Failure](err)
	if !ok {
		return "", false
	}
	if labelPattern.MatchString(failure.Structured.Data.Cause) {
		return chain.RefusalCause(failure.Structured.Data.Cause), true
	}
	if match := refusalMessage.FindStringSubmatch(failure.Message); match != nil {
		return chain.RefusalCause(match[1]), true
	}
	return "", false
}

// FeeRate returns the node's estimate, raised to its pool's minimum if the pool
// is full.
func (c *Client) FeeRate(ctx context.Context) (float64, error) {
	query := rpc.FeeQuery{TargetTimes: []uint64{estimateSeconds}, Cost: new(uint64(estimateCost))}
	estimate, err := rpc.Call(ctx, c.rpc, rpc.GetFeeEstimate, query)
	if err != nil {
		return 0, err
	}
	reply, err := rpc.Call(ctx, c.rpc, rpc.GetBlockchainState, rpc.Empty{})
	if err != nil {
		return 0, err
	}
	var rate float64
	for _, fee := range estimate.Estimates {
		rate = max(rate, fee/estimateCost)
	}
	if pool := reply.State; pool.MempoolMaxCost > 0 && pool.MempoolCost+estimateCost > pool.MempoolMaxCost {
		rate = max(rate, math.Floor(pool.MempoolMinFees.Rate)+1, chain.MinFullPoolFeeRate)
	}
	return min(rate, maxFeeRate), nil
}

package sim

import (
	"errors"
	"fmt"
	"math"

	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
	"hotpotato/engine/clvm"
)

// Limits bound what calls over RPC can cost a Node. Give all of them or none.
type Limits struct {
	// MaxBundleCost limits a bundle's total cost, and MaxRunCost the part spent running
	// its puzzles.
	MaxBundleCost, MaxRunCost uint64
	// MaxLookupCoins is how many coins, spent or not, one lookup may find.
	MaxLookupCoins uint64
	// MaxBytes is the size at which the chain is full.
	MaxBytes uint64
}

// unlimited leaves only Chia's own limits, which let one bundle take gigabytes.
var unlimited = Limits{MaxBundleCost: chia.MaxBundleCost, MaxRunCost: chia.MaxBundleCost, MaxLookupCoins: math.MaxUint64, MaxBytes: math.MaxUint64}

var errFull = errors.New("this practice chain is full")

// Bytes is about how much memory the chain takes.
func (n *Node) Bytes() uint64 {
	n.core.mu.Lock()
	defer n.core.mu.Unlock()
	return n.core.ledger.bytes
}

func (n *Node) checkCapacity() error {
	if n.Bytes() >= n.options.Limits.MaxBytes {
		return fmt.Errorf("%w at its limit of %d bytes: its operator can raise the limit, or start another", errFull, n.options.Limits.MaxBytes)
	}
	return nil
}

// checkBundleLimits checks the cost of bundle and the chain's size. The mempool
// reports any other error.
func (n *Node) checkBundleLimits(bundle chia.SpendBundle) error {
	limits := n.options.Limits
	if limits == unlimited {
		return nil
	}
	if cost, err := chia.CostWithin(limits.MaxRunCost, bundle.Spends...); cost > limits.MaxBundleCost || errors.Is(err, clvm.ErrCostExceeded) {
		return fmt.Errorf("on this chain a bundle may cost at most %d, and running its puzzles %d", limits.MaxBundleCost, limits.MaxRunCost)
	}
	return n.checkCapacity()
}

// lookUpCoins returns the coins that x lists under keys and that were confirmed
// in the height range of query.
func (n *Node) lookUpCoins(x coinIndex, keys []chia.Hash, query rpc.CoinQuery) ([]chia.CoinRecord, error) {
	n.core.mu.Lock()
	defer n.core.mu.Unlock()
	l := n.core.ledger
	var found []chia.Hash
	for _, key := range distinct(keys) {
		ids := x[key][l.countConfirmedBelow(x[key], query.StartHeight):]
		if query.EndHeight != nil {
			ids = ids[:l.countConfirmedBelow(ids, *query.EndHeight)]
		}
		if limit := n.options.Limits.MaxLookupCoins; uint64(len(found)+len(ids)) > limit {
			return nil, newFailure(rpc.TooManyCoins, fmt.Sprintf("on this chain a lookup may find at most %d coins", limit))
		}
		found = append(found, ids...)
	}
	records := make([]chia.CoinRecord, len(found))
	for i, id := range found {
		records[i] = l.coins[id]
	}
	return records, nil
}

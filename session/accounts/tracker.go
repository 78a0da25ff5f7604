package accounts

import (
	"context"
	"fmt"
	"slices"

	"hotpotato/chain"
	"hotpotato/chain/failover"
	"hotpotato/chain/retry"
	"hotpotato/chain/wallet"
	"hotpotato/engine/chia"
)

// A withdrawalTracker advances stored withdrawals at each block, on a goroutine of its own.
type withdrawalTracker struct {
	source      chain.Source
	network     chia.Network
	withdrawals []wallet.Withdrawal // those that are open
	onChange    func(wallet.Withdrawal)
}

// run returns when every withdrawal is final or has failed, or when ctx ends.
func (t *withdrawalTracker) run(ctx context.Context) {
	if source, ok := t.source.(multiNodeSource); ok {
		source.SetExpectedNetwork(t.network, func([]failover.Health) {})
	}
	for policy := retry.NewNodePolicy(); ctx.Err() == nil; {
		peak, err := t.advanceAll(ctx)
		if len(t.withdrawals) == 0 {
			return
		}
		if err == nil {
			policy.Reset()
			_ = chain.WaitForBlock(ctx, t.source, peak) // the next round meets the same error
		} else {
			_ = retry.Sleep(ctx, policy.NextBackOff()) // the loop checks ctx
		}
	}
}

func (t *withdrawalTracker) advanceAll(ctx context.Context) (chain.Peak, error) {
	peak, err := t.readPeak(ctx)
	for index, previous := range t.withdrawals {
		next := previous
		if err == nil {
			next, err = previous.Advance(ctx, t.source, peak)
		}
		if err != nil && next.Height == 0 {
			next.Problem = err.Error()
		}
		if t.withdrawals[index] = next; next != previous {
			t.onChange(next)
		}
	}
	t.withdrawals = slices.DeleteFunc(t.withdrawals, func(w wallet.Withdrawal) bool { return !w.IsOpen() })
	return peak, err
}

// readPeak fails unless the source is synced on t.network, since its height decides what has expired.
func (t *withdrawalTracker) readPeak(ctx context.Context) (chain.Peak, error) {
	network, err := t.source.Network(ctx)
	if err != nil {
		return chain.Peak{}, err
	}
	if network.Genesis != t.network.Genesis {
		return chain.Peak{}, fmt.Errorf("%w (%s)", chain.ErrWrongNetwork, network.Name)
	}
	peak, err := t.source.Peak(ctx)
	if err == nil && !peak.Synced {
		err = chain.ErrNotSynced
	}
	return peak, err
}

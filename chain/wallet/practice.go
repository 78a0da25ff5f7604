package wallet

import (
	"context"
	"fmt"
	"sync/atomic"

	"hotpotato/chain"
	"hotpotato/chain/rpc"
	"hotpotato/engine/chia"
)

// StartingBalance is what a practice wallet draws from the faucet: 100 XCH of play money.
const StartingBalance chia.Mojos = 100e12

// faucet is a chain source that gives away money.
type faucet interface {
	Faucet(ctx context.Context, grant rpc.FaucetRequest) error
}

// Practice is a [Keyed] wallet of play money, which works only on a simulator.
type Practice struct {
	*Keyed
	// pastCoinID names a coin that the wallet has held. While the chain has it, the faucet has paid.
	pastCoinID atomic.Pointer[chia.Hash]
}

// NewPractice returns the wallet that a secret seed controls. If source has a
// faucet and the wallet has never held money there, its first Balance or Pay
// draws the starting balance and waits for it.
func NewPractice(seed [32]byte, source chain.Source) *Practice {
	key := chia.NewSecretKey(seed)
	keyed := newKeyed(key.Public(), func() (chia.SecretKey, error) { return key, nil }, source)
	keyed.readNetwork = func(ctx context.Context) (chia.Network, error) { return PracticeNetwork(ctx, source) }
	return &Practice{Keyed: keyed}
}

// PracticeNetwork refuses a source on a real network, where a key with no backup must not hold money.
func PracticeNetwork(ctx context.Context, source chain.Source) (chia.Network, error) {
	network, err := source.Network(ctx)
	if err == nil && network.IsRealMoney() {
		return chia.Network{}, fmt.Errorf("the practice wallet works only on a simulator, and this chain is %s", network.Name)
	}
	return network, err
}

// Balance implements [chain.Wallet].
func (w *Practice) Balance(ctx context.Context) (chia.Mojos, error) {
	tap, hasFaucet := w.source.(faucet)
	for isFunded := !hasFaucet; ; {
		coins, _, err := w.readCoins(ctx)
		if err != nil {
			return 0, err
		}
		if len(coins.unspent) > 0 {
			w.pastCoinID.Store(new(coins.unspent[0].id))
		}
		if len(coins.unspent) > 0 || isFunded {
			return coins.Balance(), nil
		}
		knownID := w.pastCoinID.Load()
		if isFunded, err = w.hasHeldCoin(ctx); err != nil || isFunded && w.pastCoinID.Load() == knownID {
			return 0, err
		}
		if isFunded {
			continue // the faucet's coin may have confirmed since coins was read
		}
		if err := w.draw(ctx, tap); err != nil {
			return 0, fmt.Errorf("drawing practice money: %w", err)
		}
	}
}

// Pay implements [chain.Wallet].
func (w *Practice) Pay(ctx context.Context, request chain.PaymentRequest) (chain.Payment, error) {
	return w.PayWith(ctx, request, CoinSelection{})
}

// PayWith implements [CoinSelector].
func (w *Practice) PayWith(ctx context.Context, request chain.PaymentRequest, selection CoinSelection) (chain.Payment, error) {
	if w.CoinCount() == 0 {
		if _, err := w.Balance(ctx); err != nil {
			return unpushed(chain.Payment{}, err)
		}
	}
	return w.Keyed.PayWith(ctx, request, selection)
}

// hasHeldCoin reports whether the chain shows any coin of the wallet, spent or not.
func (w *Practice) hasHeldCoin(ctx context.Context) (bool, error) {
	if id := w.pastCoinID.Load(); id != nil {
		if records, err := w.source.CoinsByID(ctx, []chia.Hash{*id}); err != nil || len(records) > 0 {
			return err == nil, err
		}
	}
	records, err := w.source.CoinsByPuzzleHash(ctx, []chia.Hash{w.puzzleHash})
	if err != nil || len(records) == 0 {
		return false, err
	}
	w.pastCoinID.Store(new(records[0].ID()))
	return true, nil
}

// draw asks for the starting balance, which the faucet gives only once, and waits for a block.
func (w *Practice) draw(ctx context.Context, tap faucet) error {
	network, err := w.Network(ctx)
	if err != nil {
		return err
	}
	peak, err := w.source.Peak(ctx)
	if err != nil {
		return err
	}
	if err := tap.Faucet(ctx, rpc.FaucetRequest{Address: network.Address(w.puzzleHash), Amount: StartingBalance, Once: true}); err != nil {
		return err
	}
	// An earlier request may have been paid just before the peak was read.
	if isFunded, err := w.hasHeldCoin(ctx); err != nil || isFunded {
		return err
	}
	return chain.WaitForBlock(ctx, w.source, peak)
}
